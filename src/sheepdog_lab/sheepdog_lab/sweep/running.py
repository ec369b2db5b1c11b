"""Run the trials that a folder does not hold yet, and compute the statistics of all of them."""

import collections
import contextlib
import json
import threading
from collections.abc import Callable, Generator, Iterator
from typing import TypeAlias

from sheepdog_core.wording import say
from sheepdog_lab.measures.summary import Summary
from sheepdog_lab.progress import progress_bar
from sheepdog_lab.sweep.results.statistics import CommonUnits, Statistics
from sheepdog_lab.sweep.trials_csv import TrialsFile
from sheepdog_lab.sweep.variants import Design
from sheepdog_lab.sweep.workers.worker import Outcome, Trial

Pool: TypeAlias = Callable[[Iterator[Trial]], Generator[Outcome, None, None]]

_NOTICE_DELAY = 8.0  # seconds
_FAILURES_PRINTED = 10  # as they happen; the report has the rest
_NOTHING_YET = 'waiting for the first trial, which may have to compile the rules'


class _Outcomes:
    """Adds a seed to the statistics once all its variants have ended, and then drops them.

    Seeds are added in order, so the statistics do not depend on the order in which trials ended.
    They are also run in order, so only a few are ever held.
    """

    def __init__(self, design: Design) -> None:
        documents = (json.loads(variant.scenario) for variant in design.variants)
        self._units = units = CommonUnits([each.get('units', {}) for each in documents])
        self.stats = Statistics(design.grid, design.summary_keys, paired=True, units=units.names)
        self.count = 0
        self._design = design
        self._next_seed = design.seeds[0]
        self._open: dict[int, dict[int, Outcome]] = collections.defaultdict(dict)

    def has(self, number: int, seed: int) -> bool:
        return seed < self._next_seed or number in self._open.get(seed, ())

    def add(self, outcome: Outcome) -> None:
        self.count += 1
        self._open[outcome.seed][outcome.number] = outcome
        while len(self._open.get(self._next_seed, ())) == len(self._design.variants):
            summaries: dict[int, Summary] = {}
            for number, each in sorted(self._open.pop(self._next_seed).items()):
                if each.error:
                    self.stats.add_failure(each)
                else:
                    summaries[number] = self._units.convert(each.summary, number)
            self.stats.add(summaries)
            self._next_seed += 1

    def missing(self) -> Iterator[Trial]:
        """Go through all variants for each seed, so the estimate of the time left is good."""
        for seed in self._design.seeds:
            for number, variant in enumerate(self._design.variants):
                if not self.has(number, seed):
                    yield Trial(number, seed, variant)


def run_sweep(design: Design, file: TrialsFile, pool: Pool) -> Statistics:
    """Run a sweep, or the rest of one that was interrupted."""
    done = _Outcomes(design)
    for line_number, outcome in file.outcomes():
        if outcome.seed not in design.seeds:
            raise file.damaged(line_number, 'has a seed that is not in this study')
        if done.has(outcome.number, outcome.seed):
            raise file.damaged(line_number, 'repeats an earlier trial')
        done.add(outcome)
    earlier = f'; {done.count:,} are done already' if done.count else ''
    say(
        f'{len(design.variants):,} variants × {len(design.seeds):,} seeds = '
        f'{len(design):,} trials{earlier}'
    )
    variants, failures = list(design.grid.variants()), 0
    notice = threading.Timer(_NOTICE_DELAY, say, [_NOTHING_YET])
    notice.start()
    try:
        with (
            progress_bar(len(design), 'trial', initial=done.count, smoothing=0.0) as bar,
            contextlib.closing(pool(done.missing())) as outcomes,
        ):
            for outcome in outcomes:
                file.append(outcome)
                if bar.n == bar.initial:
                    notice.cancel()
                    bar.unpause()  # the workers' start should not count in the time left
                if outcome.error and (failures := failures + 1) <= _FAILURES_PRINTED:
                    variant = design.grid.describe(variants[outcome.number])
                    say(f'{variant and f"{variant}, "}seed {outcome.seed}: {outcome.error}')
                done.add(outcome)
                bar.update()
    except KeyboardInterrupt:
        say(f'stopped after {done.count:,} trials; the same command resumes')
        raise
    finally:
        notice.cancel()
    return done.stats
