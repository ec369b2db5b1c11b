"""Turn a study into one validated scenario for each variant, before any work starts."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sheepdog_core.errors import InputError, excerpt, suggest
from sheepdog_core.files.inputs import shipped
from sheepdog_core.files.yaml_reader import Document
from sheepdog_core.loading.layers import Layer, Layers, file_layers, flatten, override_layer
from sheepdog_core.loading.resolve import resolve_layers
from sheepdog_core.loading.unused import unused_keys, warn_of_misfits, warn_of_unused
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.goal_schema import GATHER, Success
from sheepdog_core.scenario.schema import STRATEGY_KEY
from sheepdog_core.wording import warn_once
from sheepdog_lab.experiments.grid import VariantGrid
from sheepdog_lab.experiments.scores import chosen_measures
from sheepdog_lab.experiments.study import (
    MAX_TRIALS,
    Adjustment,
    Study,
    StudyKeys,
    part_of,
    place_in,
)
from sheepdog_lab.experiments.trials import Variant
from sheepdog_lab.experiments.trials_csv import OWN_COLUMNS
from sheepdog_lab.experiments.values import expand_values
from sheepdog_lab.labels import label_of
from sheepdog_lab.measures.outcome.rule import rule_of_all_seeds
from sheepdog_lab.measures.outcome.success import OUTCOME_KEYS
from sheepdog_lab.progress import progress_bar


@dataclass(frozen=True)
class Design:
    """All the trials of a sweep: each variant with each seed."""

    settings: StudyKeys
    grid: VariantGrid
    variants: tuple[Variant, ...]
    seeds: range
    summary_keys: tuple[str, ...]  # of any variant
    measures: tuple[str, ...] = ()  # for the report
    rules: tuple[str, ...] = ()  # of success, in words
    skipped: frozenset[int] = frozenset()  # variants that do not run

    def __len__(self) -> int:
        return (len(self.variants) - len(self.skipped)) * len(self.seeds)

    @property
    def versions(self) -> list[str]:
        return list(dict.fromkeys(each for variant in self.variants for each in variant.versions))


def resolve_variants(
    study: Study,
    overrides: Mapping[str, Any],
    skip: Callable[[Scenario], bool] = lambda _: False,
) -> Design:
    """`overrides` win over all that the study sets, but may not be keys that it varies."""
    settings = study.settings
    grid = VariantGrid.of(study.factors, settings.compare, _dogs_axis(study))
    if len(grid) * settings.trials > MAX_TRIALS:
        raise InputError(
            f'{len(grid):,} variants × {settings.trials:,} seeds make '
            f'{len(grid) * settings.trials:,} trials, and the limit is {MAX_TRIALS:,}; run fewer'
        )
    _check_axes(study, overrides)
    first_stack = next(_stacks(study, overrides))
    first_seed = _resolved(first_stack, settings.seed).seed
    seeds = range(first_seed, first_seed + settings.trials)
    _resolved(first_stack, seeds[-1])

    variants, skipped, rules = [], set(), {}
    keys_by_measures: dict[tuple[Any, ...], tuple[str, ...]] = {}
    varied = [factor.name for factor in study.factors if not factor.labelled]
    warnings = Warnings([*dict(flatten(overrides)), *varied])
    with progress_bar(len(grid), 'variant', desc='checking') as bar:
        for number, stack in enumerate(_stacks(study, overrides)):
            scenario = _resolved(stack, first_seed)
            goal = scenario.goal
            task = goal.kind, goal.has_route, goal.second is None
            measured = scenario.measures, task, len(scenario.sheep.groups)
            variants.append(Variant.of(scenario, keys_by_measures.get(measured, ())))
            keys_by_measures[measured] = variants[-1].keys
            rules[rule_of_all_seeds(scenario)] = goal.kind != GATHER or goal.success != Success()
            if skip(scenario):
                skipped.add(number)
            else:
                warnings.add(scenario)
            bar.update()
    warnings.say()

    keys = tuple(dict.fromkeys(key for each in keys_by_measures.values() for key in each))
    for factor in study.factors:
        if factor.labelled and factor.name in OUTCOME_KEYS:  # which release 0.1 allowed
            warn_once(f"{factor.place}: takes the place of the summary's column; rename it")
        elif factor.labelled and factor.name in (*keys, *OWN_COLUMNS):
            raise InputError(f'{factor.place}: trials.csv has such a column already; rename it')
    measures = chosen_measures(settings.measures, keys, has_rule=any(rules.values()))
    return Design(
        settings, grid, tuple(variants), seeds, keys, measures, (*rules,), frozenset(skipped)
    )


class Warnings:
    """Warns once for many scenarios. A key has an effect if it has one in any of them."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._unused = dict.fromkeys(keys, '')  # each with the reason
        self._by_plugins: dict[tuple[Any, ...], Scenario] = {}

    def add(self, scenario: Scenario) -> None:
        self._by_plugins.setdefault(tuple(scenario.plugins.values()), scenario)
        self._unused = {
            key: reason if self._unused[key] in ('', reason) else 'no variant uses it'
            for key, reason in unused_keys(scenario, self._unused).items()
        }

    def say(self) -> None:
        if self._by_plugins:
            warn_of_unused(self._unused)
        for scenario in self._by_plugins.values():
            warn_of_misfits(scenario)


def _resolved(stack: Sequence[Layer], seed: int | None) -> Scenario:
    seeded = Layer(Document({} if seed is None else {'seed': seed}, {}), '--seed', Path())
    return resolve_layers(Layers([*stack, seeded]))


def _dogs_axis(study: Study) -> str:
    """Name the axis that changes the strategy, which is what a study most likely compares."""
    for factor in study.factors:
        if any(STRATEGY_KEY in dict(flatten(layer.document.data)) for layer in factor.layers):
            return factor.name
    return ''


def _check_axes(study: Study, overrides: Mapping[str, Any]) -> None:
    for factor in study.factors:
        if any('seed' in layer.document.data for layer in factor.layers):
            raise InputError(
                f'{factor.place}: all variants share their seeds; choose those with --trials and '
                '--seed'
            )
        if not factor.labelled and factor.name in dict(flatten(overrides)):
            raise InputError(
                f'--set {factor.name}: is also varied; for one value, give it to --vary'
            )
    labels = {factor.name: factor.labels for factor in study.factors}
    for index, adjustment in enumerate(study.settings.adjust):
        for name, wanted in adjustment.when.items():
            place = place_in(study.source, f'adjust.{index}.when.{name}')
            if name not in labels:
                raise InputError(f'{place}: is not varied; {suggest(name, labels)}')
            # The file's own labels count too, since --vary may have narrowed the axis.
            known = {*labels[name], *_labels_in_file(study, name)}
            for label in _wanted_labels(wanted, known) - known:
                raise InputError(f'{place}: {excerpt(label)} is unknown; {suggest(label, known)}')


def _labels_in_file(study: Study, name: str) -> list[str]:
    values = study.settings.vary.get(name, {})
    if isinstance(values, dict):
        return list(values)
    return [label_of(value) for value in expand_values(values, name)]


def _wanted_labels(wanted: Any, known: set[str]) -> set[str]:
    """A list is several values, unless it is one of the axis's own, such as a position."""
    several = isinstance(wanted, list) and label_of(wanted) not in known
    return set(map(label_of, wanted if several else [wanted]))


def _stacks(study: Study, overrides: Mapping[str, Any]) -> Iterator[list[Layer]]:
    """Yield each variant's layers. Varied keys come last, so that nothing overrides them."""
    settings, source = study.settings, study.source
    # The keys of a plug-in are known to all variants, also to those that run another.
    named = (name for each in study.factors for layer in each.layers for name in layer.plugins())
    overriding = override_layer(overrides, dict.fromkeys(named))

    @functools.cache
    def layers_of(name: str) -> list[Layer]:
        as_it_is = name in shipped() or name.startswith('~')
        return file_layers(name if as_it_is else source.directory / name)

    for levels in itertools.product(*(range(len(factor.layers)) for factor in study.factors)):
        scenario, labels, labelled, varied = settings.scenario, {}, [], []
        for factor, level in zip(study.factors, levels, strict=True):
            layer, labels[factor.name] = factor.layers[level], label_of(factor.values[level])
            if factor.labelled:
                keys = dict(layer.document.data)
                scenario = label_of(keys.pop('scenario', scenario))
                labelled.append(layer._replace(document=Document(keys, layer.document.lines)))
            else:
                varied.append(layer)
        adjustments = (
            part_of(source, f'adjust.{index}.set', adjustment.set)
            for index, adjustment in enumerate(settings.adjust)
            if _applies(adjustment, labels)
        )
        common = part_of(source, 'set', settings.set)
        yield [*layers_of(scenario), common, *labelled, *adjustments, overriding, *varied]


def _applies(adjustment: Adjustment, labels: Mapping[str, str]) -> bool:
    return all(
        labels[name] in _wanted_labels(wanted, {labels[name]})
        for name, wanted in adjustment.when.items()
    )
