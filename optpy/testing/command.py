"""The command line of `optpy-test`: a few options of ours, and all the rest are lit's."""

from __future__ import annotations

import argparse
import io
import os
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import lit.cl_arguments
import lit.discovery
import lit.display
import lit.main
from lit import Test

from optpy import __version__
from optpy.errors import OptpyError
from optpy.testing.discovery import find_tests
from optpy.testing.junit import escape_junit_reports
from optpy.testing.toolbox import FILECHECKS

_FAILURE, _USAGE, _CLOSED_PIPE = 1, 2, 141
_LIT_OPTIONS = """\
Every other option is lit's (see `lit --help`), such as:
  -j N                  run N tests at once (default: all cores)
  --filter REGEX        run only the tests whose names match; also --filter-out
  --num-shards M --run-shard N, --xunit-xml-output FILE
  -s, -q, -a            show less, least, or all output
"""


def run(arguments: Sequence[str]) -> int:
    signals: list[int] = []
    _interrupt_on_signals(signals)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _stopping_if_output_fails():
            status = _run_lit(*_parse(arguments))
        sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
        return _CLOSED_PIPE
    except (OptpyError, OSError) as error:
        _discard_output()
        print(f"optpy-test: error: {error}", file=sys.stderr)
        return _USAGE
    except KeyboardInterrupt:
        status = _FAILURE
    return 128 + signals[0] if signals else status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "optpy-test",
        usage="%(prog)s [OPTION...] PATH...",
        description="Run the RUN:/CHECK: tests in these files and folders.",
        epilog=_LIT_OPTIONS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--update", action="store_true", help="write the CHECK lines from the current output")
    add("--shard", type=_shard, metavar="N/M", help="run the Nth of M parts of the tests")
    add("--junit-xml", metavar="FILE", help="write the results as JUnit XML")
    add("--filecheck", choices=FILECHECKS, help="whose FileCheck (default: LLVM's, if one runs)")
    add("--fail-unsupported", action="store_true", help="fail a test that would be left out")
    add("--work-dir", metavar="DIR", help="keep the tests' %%t files under this folder")
    add("--cold", action="store_true", help="start each command afresh, not from a warm process")
    add("--version", action="version", version=f"%(prog)s {__version__}, lit {lit.__version__}")
    return parser


def _shard(text: str) -> list[str]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if found is None or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"'{text}' is not N/M, with N from 1 to M")
    return [f"--run-shard={found[1]}", f"--num-shards={found[2]}"]


def _parse(arguments: Sequence[str]) -> tuple[Any, bool]:
    """Return lit's options, and whether `--update` was given."""
    parser = _parser()
    ours, rest = parser.parse_known_args(arguments)
    if not rest:
        parser.error("name a test, or a folder of tests")
    words = ["--verbose", *(ours.shard or ())]
    if ours.junit_xml:
        words.append(f"--xunit-xml-output={ours.junit_xml}")
    for name in ("filecheck", "fail_unsupported", "work_dir", "cold"):
        if getattr(ours, name):
            words.append(f"--param={name}={getattr(ours, name)}")
    sys.argv[1:] = [*words, *rest]
    options = lit.cl_arguments.parse_args()
    if options.shard:
        # lit's usual order follows the timings of earlier runs, which differ between machines.
        options.order = lit.cl_arguments.TestOrder.LEXICAL
    for report in options.reports:
        os.makedirs(os.path.dirname(os.path.abspath(report.output_file)), exist_ok=True)
    return options, ours.update


def _run_lit(options: Any, updates: bool) -> int:
    tests: list[Any] = []

    def discover(lit_config: Any, paths: Sequence[str]) -> list[Any]:
        tests.extend(find_tests(lit_config, paths))
        if updates:
            from optpy.testing.update import switch_to_updating

            switch_to_updating(tests, lit_config)
        return tests

    lit.cl_arguments.parse_args = lambda: options
    lit.discovery.find_tests_for_inputs = discover
    escape_junit_reports()
    try:
        lit.main.main()
    except SystemExit as leaving:
        return int(leaving.code or 0)
    # To lit, a run that was cut short is a success.
    return _FAILURE if any(test.result.code is Test.SKIPPED for test in tests) else 0


@contextmanager
def _stopping_if_output_fails() -> Iterator[None]:
    """lit prints results in a thread, and would wait for ever if that died of a closed pipe."""
    show, failures = lit.display.Display.update, []

    def update(display: Any, test: Any) -> None:
        try:
            show(display, test)
        except OSError as error:
            failures.append(error)
            _discard_output()
            if sys.platform == "win32":
                signal.raise_signal(signal.SIGTERM)  # There, `os.kill` would skip the handler.
            else:
                os.kill(os.getpid(), signal.SIGTERM)

    lit.display.Display.update = update
    try:
        yield
    finally:
        if failures:
            raise failures[0]


def _discard_output() -> None:
    with suppress(OSError):
        sys.stdout.flush()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _interrupt_on_signals(received: list[int]) -> None:
    """lit stops its workers on a KeyboardInterrupt, and they stop all that they started."""
    runner = os.getpid()

    def interrupt(number: int, _: object) -> None:
        if os.getpid() != runner:
            os._exit(_FAILURE)  # A worker that has not begun its first test.
        received.append(number)
        if len(received) == 1:
            raise KeyboardInterrupt
        if len(received) > 2:  # `timeout` sends two. Three mean that stopping has not worked.
            os._exit(128 + number)

    if sys.platform == "win32":
        hang_up = signal.SIGBREAK
    else:
        hang_up = signal.SIGHUP
    for number in (signal.SIGINT, signal.SIGTERM, hang_up):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, interrupt)
