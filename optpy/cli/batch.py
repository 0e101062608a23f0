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

from optpy.cli.console import Console
from optpy.cli.job import Job
from optpy.cli.outcome import Outcome
from optpy.cli.settings import Settings
from optpy.cli.streams import write_outputs
from optpy.errors import OptpyError, OutputError
from optpy.native import shared_worker
from optpy.native.processes import die_with_parent
from optpy.pipeline.plan import Stage

# An IR is freed only by the collector, which the command turns off. It runs after this much input.
_BYTES_BETWEEN_COLLECTIONS = 1 << 20


class _Batch:
    def __init__(
        self, settings: Settings, stages: Sequence[Stage], destinations: Sequence[str | None]
    ) -> None:
        self.settings = settings
        self.stages = stages
        self.destinations = destinations
        self._uncollected = 0

    def run_one(self, index: int) -> tuple[Outcome, str]:
        """The outcome, and all that the job said, so that no two files' messages mix."""
        path, messages = self.settings.inputs[index], io.StringIO()
        console = Console(messages)
        try:
            job = Job(self.settings, self.stages, console, self.destinations[index] is not None)
            outcome = job.run(job.read([path]))
            self._uncollected += os.path.getsize(path)
        except Exception as error:
            console.error(error, about=path)
            outcome = Outcome(has_failed=True)
        if self._uncollected > _BYTES_BETWEEN_COLLECTIONS:
            gc.collect()
            self._uncollected = 0
        return outcome, messages.getvalue()


def run_batch(
    settings: Settings, stages: Sequence[Stage], destinations: list[str | None], console: Console
) -> list[Outcome]:
    """Only this process writes, so that no file is left half written when the others are killed."""
    batch, total = _Batch(settings, stages, destinations), len(destinations)
    outcomes = []
    console.progress(f"0 of {total} files", 0)
    with closing(_results(batch, min(total, settings.cores))) as results:
        for destination, (outcome, messages) in zip(destinations, results, strict=True):
            console.write(messages)
            try:
                write_outputs(outcome.files_with_output(destination))
            except OutputError as error:
                console.error(error)
                outcome = Outcome(has_failed=True)
            outcome.output = None
            outcomes.append(outcome)
            console.progress(f"{len(outcomes)} of {total} files", len(outcomes) / total)
    console.end_progress()
    failures = sum(outcome.has_failed for outcome in outcomes)
    if failures and total > 1:
        console.error(OptpyError(f"{failures} of {total} files failed"))
    return outcomes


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
