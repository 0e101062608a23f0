"""Many inputs in one run, on all cores. A bad one is reported, and the rest are still written."""

from __future__ import annotations

import gc
import io
import os
import selectors
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, suppress

from optpy.cli.console import Console
from optpy.cli.job import Job
from optpy.cli.outcome import Outcome
from optpy.cli.settings import Settings
from optpy.cli.streams import write_outputs
from optpy.errors import OptpyError, OutputError
from optpy.native import helpers
from optpy.pipeline.plan import Stage
from optpy.support.processes import CAN_FORK, Channel, Process, describe_end

# Only the garbage collector frees a module, and the command disables it. A batch therefore runs
# it by hand after this much input.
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
        """Return the outcome and the buffered messages, so that two files' messages never mix."""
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
    """Only this process writes files, so that killing a worker leaves none half written."""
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


def _results(batch: _Batch, cores: int) -> Generator[tuple[Outcome, str], None, None]:
    """Yield in the order of the inputs. A worker gets its next input when it finishes one.

    An input whose worker dies is tried once more, since another worker may have taken the memory.
    """
    waiting = deque(range(len(batch.destinations)))
    done: dict[int, tuple[Outcome, str]] = {}
    retried: set[int] = set()
    with ExitStack() as cleanup, selectors.DefaultSelector() as busy:

        def give_work(worker: Process | None) -> None:
            with suppress(OSError):
                if waiting:
                    if worker is None:
                        # A forked worker inherits the plugins, which could not be pickled.
                        worker = Process(_serve, batch)
                        cleanup.callback(worker.stop)
                    worker.channel.send(waiting[0])
                    job = worker, waiting.popleft()
                    busy.register(worker.channel.incoming, selectors.EVENT_READ, job)
                elif worker is not None:
                    worker.channel.send(None)

        def collect(worker: Process, index: int) -> None:
            try:
                done[index] = worker.channel.receive()
            except EOFError:
                if index in retried:
                    cause = f"the process that ran the passes died ({describe_end(worker.wait())})"
                    message = f"{batch.settings.inputs[index]}: error: {cause}"
                    done[index] = Outcome(has_failed=True), message
                else:
                    retried.add(index)
                    waiting.appendleft(index)
                worker.stop()
                give_work(None)
            else:
                give_work(worker)

        for _ in range(cores if cores > 1 and CAN_FORK else 0):
            give_work(None)
        for index in range(len(batch.destinations)):
            while any(key.data[1] == index for key in busy.get_map().values()):
                for key, _ in busy.select():
                    collect(*busy.unregister(key.fileobj).data)
            if index not in done:  # There is no worker, so this process does the work.
                waiting.remove(index)
                done[index] = batch.run_one(index)
            yield done.pop(index)


def _serve(parent: Channel, batch: _Batch) -> None:
    helpers.cores = 1
    for index in iter(parent.receive, None):
        parent.send(batch.run_one(index))
    helpers.stop()
