"""Run trials into a folder, which holds the result of each as soon as it has ended."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from sheepdog_core.wording import say
from sheepdog_lab.experiments.folder import locked_trials, record_of
from sheepdog_lab.experiments.grid import MAX_VARIANTS
from sheepdog_lab.experiments.trials import Trial, TrialResult
from sheepdog_lab.experiments.trials_csv import TrialsFile, damaged
from sheepdog_lab.experiments.variants import Design
from sheepdog_lab.progress import progress_bar

_ERRORS_PRINTED = 10  # as they happen; the report has the rest


class TrialSource(Protocol):
    """What runs trials: a `Pool` of workers, or robots."""

    def run(self, trials: Iterable[Trial]) -> Iterator[TrialResult]: ...
    def close(self) -> None: ...


class Runner:
    """Gives trials to a pool, writes down each result as it comes, and shows the progress."""

    def __init__(self, file: TrialsFile, pool: TrialSource) -> None:
        self.file, self._pool = file, pool
        self.bar = progress_bar(None, 'trial', smoothing=0.0)
        self._known: dict[tuple[int, int], TrialResult] = {}
        self._ended, self._errors = 0, 0

    def expect(self, total: int | None, done: int) -> None:
        self.bar.total = total and max(total, done)
        self.bar.n = self.bar.initial = self.bar.last_print_n = done

    def run(self, trials: Iterable[Trial]) -> Iterator[TrialResult]:
        for result in self._pool.run(trials):
            self.file.append(result)
            if not self._ended:
                self.bar.unpause()  # the wait for the start should not count in the time left
            self._ended += 1
            self._errors += bool(result.error)
            if result.error and self._errors <= _ERRORS_PRINTED:
                say(f'{self.file.describe(result)}: {result.error}')
            self.bar.update()
            yield result

    def resume_search(self, total: int | None = None) -> None:
        """Read the stored results. A search resumes by asking for all the same trials again."""
        for line, result in self.file.results():
            if self._known.setdefault(result[:2], result) is not result:
                raise damaged(self.file.path, line, 'repeats an earlier trial')
        if self._known:
            say(f'{len(self._known):,} trials are done already')
        self.expect(total, len(self._known))

    def results(self, trials: Sequence[Trial]) -> list[TrialResult]:
        """Return the results in the order of the trials, and run only those that are new."""
        new = [trial for trial in trials if trial[:2] not in self._known]
        self._known |= {result[:2]: result for result in self.run(new)}
        return [self._known[trial[:2]] for trial in trials]


@contextlib.contextmanager
def running(
    folder: Path, design: Design, pool: TrialSource, *, names: Sequence[str] = (), **record: Any
) -> Iterator[Runner]:
    """Prepare a folder for a design's trials, or for the rest of them. It closes the pool.

    `record` changes its study.json. With `names`, the variants differ in those columns, and are
    yet to be added to the file.
    """
    grid, record = design.grid, record_of(design) | record
    with contextlib.closing(pool), locked_trials(folder, record, design.variants) as stream:
        count = MAX_VARIANTS if names else len(grid)
        drawn = dict.fromkeys(key for variant in design.variants for key in variant.drawn)
        file = TrialsFile(stream, names or grid.names, [*drawn], design.summary_keys, count)
        for number, values in enumerate(() if names else grid.variants()):
            file.add_variant(number, values, design.variants[number])
        runner = Runner(file, pool)
        with runner.bar:
            try:
                yield runner
            except KeyboardInterrupt:
                say(f'stopped after {runner.bar.n:,} trials; the same command resumes')
                raise
