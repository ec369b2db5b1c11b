"""What a sweep found, in a few sentences."""

from collections.abc import Iterator, Sequence

import numpy as np

from sheepdog_core.wording import counted
from sheepdog_lab.experiments.results.statistics import Statistics
from sheepdog_lab.experiments.results.tables import estimate_name, interval_text, measure_name
from sheepdog_lab.experiments.scores import SUCCESS
from sheepdog_lab.measures.definitions import HIGHER, LOWER, definition_of


def finding_of(stats: Statistics, measures: Sequence[str]) -> str:
    """Tell of success. If that is the same everywhere, tell of the first other measure too."""
    if (stats.errors == stats.trials).all():
        return 'Every trial ended with an error, so none succeeded.'
    rates = stats.estimate(SUCCESS).value
    others = [m for m in measures if m != SUCCESS and np.isfinite(stats.estimate(m).value).any()]
    is_tied = len(np.unique(rates[~np.isnan(rates)])) < 2
    shown = others[:1] if is_tied or SUCCESS not in measures else []
    sentences = [*_success(stats), *(each for measure in shown for each in _range(stats, measure))]
    return ' '.join([*sentences, *_differences(stats, shown[0] if shown else SUCCESS)])


def no_arrival(stats: Statistics) -> str:
    """Return the end of a sentence, if every herd should have arrived, and none did."""
    is_awaited = stats.measured('arrival_step')[stats.trials > 0].all()
    never = is_awaited and not np.isfinite(stats.sample('arrival_step')).any()
    return ', and no herd arrived' if never else ''


def _success(stats: Statistics) -> Iterator[str]:
    sample, rates = stats.sample(SUCCESS), stats.estimate(SUCCESS).value
    total, won = int(np.sum(~np.isnan(sample))), int(np.nansum(sample))
    errors = f', and {count:,} ended with an error' if (count := stats.errors.sum()) else ''
    if not total:
        yield 'No trial has a goal of known size, so none can succeed or fail.'
    elif won == 0:
        yield f'No trial of {total:,} succeeded{errors or no_arrival(stats)}.'
    elif won == total:
        yield f'All {total:,} trials succeeded.' if total > 1 else 'The one trial succeeded.'
    else:
        yield f'{won:,} of {counted(total, "trial")} succeeded{errors}.'
        if len(rates) > 1:
            yield from _range(stats, SUCCESS)
        if never := int(np.sum(rates == 0.0)):
            yield f'In {never:,} of the {len(rates):,} variants, no trial succeeded.'


def _range(stats: Statistics, measure: str) -> Iterator[str]:
    estimate, name = stats.estimate(measure), estimate_name(measure, stats.units.get(measure))
    values = estimate.ranked

    def text(number: int) -> str:
        return interval_text(estimate.at(number), measure)

    def at(number: int) -> str:
        variant = stats.grid.describe(number)
        if ties := int(np.sum(values == values[number])) - 1:
            variant += f' and {counted(ties, "other variant")}'
        return f'with {variant}, at {text(number)}'

    if len(values) == 1:
        yield f'The {name} was {text(0)}.'
        return
    if not np.isnan(values).all():
        low, high = int(np.nanargmin(values)), int(np.nanargmax(values))
        if (values == values[low]).all():
            yield f'The {name} was {text(low)} in every variant.'
        elif values[low] == values[high]:
            yield f'The {name} was known for all trials only {at(low)}.'
        elif (better := definition_of(measure).better) in (LOWER, HIGHER):
            yield f'The {name} was best {at(low if better == LOWER else high)}.'
        else:
            yield f'The {name} was lowest {at(low)}, and highest {at(high)}.'
    if unranked := int(np.count_nonzero(estimate.missing)):
        yield (
            f'The {name} is not ranked for {counted(unranked, "variant")}, in which some trials '
            'have no value.'
        )


def _differences(stats: Statistics, measure: str) -> Iterator[str]:
    """Say how many of the differences from the first value are beyond chance."""
    grid = stats.grid
    if grid.compared is None:
        return
    _, low, high, *_ = stats.difference(measure).at(grid.arranged(grid.compared)[:, 1:])
    if not (total := int(np.sum(~np.isnan(low)))):
        return
    above, below = int(np.sum(low > 0.0)), int(np.sum(high < 0.0))
    words = {LOWER: ('worse', 'better'), HIGHER: ('better', 'worse')}
    up, down = words.get(definition_of(measure).better, ('higher', 'lower'))
    axis = grid.axes[grid.compared]
    who = axis.titles[1] if len(axis.values) == 2 else 'the others'
    start = f'Compared with {axis.name}={axis.titles[0]}, the {measure_name(measure)} of {who} is'
    if not above + below:
        rest = '' if total == low.size else ', where it has an interval'
        yield f'{start} not clearly different, by the 95% intervals{rest}.'
    elif low.size == 1:
        yield f'{start} clearly {up if above else down}, by the 95% interval.'
    else:
        counts = [f'{word} in {count:,}' for word, count in ((up, above), (down, below)) if count]
        share = f'{" and ".join(counts)} of {low.size:,} comparisons'
        yield f'{start} clearly {share}, by the 95% intervals.'
