"""Run each variant with each seed, as far as a folder does not hold those trials yet."""

import itertools
import math
from collections.abc import Iterator

from sheepdog_core.wording import counted, say
from sheepdog_lab.experiments.results.statistics import CommonUnits, Statistics
from sheepdog_lab.experiments.running import Runner
from sheepdog_lab.experiments.trials import Trial, TrialResult
from sheepdog_lab.experiments.trials_csv import damaged
from sheepdog_lab.experiments.variants import Design

_MOST_IN_A_BLOCK = 20_000  # trials, so that an unfinished sweep has some seeds of every variant
_GOLDEN_RATIO = (1.0 + 5.0**0.5) / 2.0


def run_sweep(design: Design, runner: Runner, *, in_own_units: bool = False) -> Statistics:
    """Run a sweep, or the rest of one. Its statistics have common units, unless `in_own_units`."""
    units = CommonUnits([] if in_own_units else [variant.units for variant in design.variants])
    stats = Statistics(design.grid, design.summary_keys, design.seeds, units=units.names)

    def add(result: TrialResult) -> None:
        # A row lacks the cell of a key that is also the name of an axis.
        variant = design.variants[result.number]
        summary = variant.measured(result.summary) | {'steps': variant.steps}
        if 'success' in design.grid.names and summary['guidance_distance'] is not None:
            summary['success'] = summary['success_step'] is not None
        stats.add(result._replace(summary=units.convert(summary, result.number)))

    for line, result in runner.file.results():
        if result.seed not in design.seeds or result.number in design.skipped:
            raise damaged(runner.file.path, line)
        if stats.ran[result.number, design.seeds.index(result.seed)]:
            raise damaged(runner.file.path, line, 'repeats an earlier trial')
        add(result)
    done = int(stats.trials.sum())
    earlier = f'; {done:,} are done already' if done else ''
    say(
        f'{counted(len(design) // len(design.seeds), "variant")} × '
        f'{counted(len(design.seeds), "seed")} = {len(design):,} trials{earlier}'
    )
    runner.expect(len(design), done)
    for result in runner.run(_missing(design, stats)):
        add(result)
    return stats


def _missing(design: Design, stats: Statistics) -> Iterator[Trial]:
    """Go through all variants for each block of seeds, whose trials can share a batch.

    Cheap and costly variants are mixed, so that the estimate of the time left is good.
    """
    seeds, variants = design.seeds, design.variants
    numbers = [each for each in range(len(variants)) if each not in design.skipped]
    worlds = max(variants[number].worlds for number in numbers)
    blocks = math.ceil(len(seeds) / min(_MOST_IN_A_BLOCK // len(numbers), worlds))
    mixed = sorted(numbers, key=lambda number: number * _GOLDEN_RATIO % 1.0)
    for block, number in itertools.product(range(blocks), mixed):
        for at in range(len(seeds) * block // blocks, len(seeds) * (block + 1) // blocks):
            if not stats.ran[number, at]:
                yield Trial(number, seeds[at], variants[number])
