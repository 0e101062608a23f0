"""Many inputs in one run, on all cores. A bad one is reported, and the rest are still written."""

from __future__ import annotations

import gc
import io
import multiprocessing
import os
import signal
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import closing

import click

from optpy.cli.console import Console
from optpy.cli.job import Outcome, run_job
from optpy.cli.settings import Settings
from optpy.errors import OptpyError, OutputError
from optpy.native import shared_worker
from optpy.native.processes import die_with_parent, usable_cores
from optpy.pipeline.plan import Stage

# An IR is freed only by the collector, which the command turns off. It runs after this much input.
_BYTES_BETWEEN_COLLECTIONS = 1 << 20


class _Batch:
    def __init__(self, settings: Settings, stages: Sequence[Stage]) -> None:
        self.settings = settings
        self.stages = stages
        self.destinations = _destinations(settings)
        self._uncollected = 0

    def run_one(self, index: int) -> tuple[Outcome, str]:
        """The outcome, and all that the job said, so that no two files' messages mix."""
        path, messages = self.settings.inputs[index], io.StringIO()
        console = Console(messages)
        try:
            outcome = run_job(self.settings, self.stages, [path], self.destinations[index], console)
            self._uncollected += os.path.getsize(path)
        except Exception as error:
            console.error(error, about=path)
            outcome = Outcome(has_failed=True)
        if self._uncollected > _BYTES_BETWEEN_COLLECTIONS:
            gc.collect()
            self._uncollected = 0
        return outcome, messages.getvalue()


def run_batch(settings: Settings, stages: Sequence[Stage], console: Console) -> list[Outcome]:
    batch, total = _Batch(settings, stages), len(settings.inputs)
    folder = settings.text("output-dir")
    if folder is not None:
        try:
            os.makedirs(folder, exist_ok=True)
        except OSError as error:
            raise OutputError(f"cannot make the folder: {error.strerror}", path=folder) from None
    outcomes = []
    console.progress(f"0 of {total} files", 0)
    with closing(_results(batch, min(total, settings.number("j") or usable_cores()))) as results:
        for outcome, messages in results:
            outcomes.append(outcome)
            console.write(messages)
            console.progress(f"{len(outcomes)} of {total} files", len(outcomes) / total)
    console.end_progress()
    failures = sum(outcome.has_failed for outcome in outcomes)
    if failures and total > 1:
        console.error(OptpyError(f"{failures} of {total} files failed"))
    return outcomes


def _destinations(settings: Settings) -> list[str | None]:
    folder = settings.text("output-dir")
    if "-" in settings.inputs:
        raise click.UsageError("standard input has no name, so it cannot be one of a batch")
    if folder is None:
        return [None] * len(settings.inputs)
    suffix = ".bc" if settings.writes_bitcode else ".ll"
    destinations: list[str | None] = []
    # An output must not land on another input either, which might not have been read yet.
    taken = {os.path.realpath(path): index for index, path in enumerate(settings.inputs)}
    for index, path in enumerate(settings.inputs):
        destination = os.path.join(folder, os.path.splitext(os.path.basename(path))[0] + suffix)
        other = taken.setdefault(os.path.realpath(destination), index)
        if other != index:
            first, second = (settings.inputs[each] for each in sorted((index, other)))
            raise click.UsageError(f"{first} and {second} would both land on {destination}")
        destinations.append(destination)
    return destinations


def _results(batch: _Batch, processes: int) -> Generator[tuple[Outcome, str], None, None]:
    indices = range(len(batch.destinations))
    if processes <= 1 or not hasattr(os, "fork"):
        yield from map(batch.run_one, indices)
        return
    # Forked, the processes inherit the batch and the plugins, which could not be pickled.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _adopt, (batch,))
    done = 0
    try:
        for result in pool.map(
            _run_adopted, indices, chunksize=1 + len(indices) // (32 * processes)
        ):
            done += 1
            yield result
    except BrokenExecutor:
        # One file may have run a process out of memory. The rest deserve their turn.
        yield from map(batch.run_one, indices[done:])
    finally:
        for process in multiprocessing.active_children():
            process.terminate()
        pool.shutdown(cancel_futures=True)


_adopted: list[_Batch] = []


def _adopt(batch: _Batch) -> None:
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    _adopted.append(batch)


def _leave(*_: object) -> None:
    shared_worker().stop()
    os._exit(0)


def _run_adopted(index: int) -> tuple[Outcome, str]:
    return _adopted[0].run_one(index)
