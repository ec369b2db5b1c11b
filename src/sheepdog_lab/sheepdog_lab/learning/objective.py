"""What a learner is asked to do: the scenario, its observation, its reward, and when it is done."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from sheepdog_core.agents.percepts import Percepts
from sheepdog_core.arrays import Record, Records
from sheepdog_core.errors import InputError, excerpt, suggest
from sheepdog_core.herd import DOG
from sheepdog_core.loading import load_scenario, scenario_from_document
from sheepdog_core.loading.layers import flatten
from sheepdog_core.loading.unused import warn_of_unused
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.schema import STRATEGY_KEY
from sheepdog_lab.learning import learner
from sheepdog_lab.learning.rewards import herd_progress
from sheepdog_lab.learning.state import State

Reward: TypeAlias = Callable[[State, State], ArrayLike]
Observe: TypeAlias = Callable[[Percepts, Records, Record], ArrayLike]


@dataclass(frozen=True)
class Objective:
    """The options that all the environments share."""

    stop_on_arrival: bool = False
    stop_on_success: bool = False
    reward: Reward = herd_progress
    observation: Observe | None = None  # in place of `Policy.observe`

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> 'Objective':
        known = [field.name for field in fields(cls)]
        for name in sorted(options.keys() - known):
            raise InputError(f'{name}: unknown option; {suggest(name, known)}')
        return cls(**options)

    def __post_init__(self) -> None:
        for name in ('reward', 'observation'):
            if not callable(getattr(self, name) or herd_progress):
                raise InputError(f'{name}: expected a function, not {excerpt(getattr(self, name))}')


def learning_scenario(
    scenario: str | Path, overrides: Mapping[str, Any] | None, objective: Objective
) -> Scenario:
    """Load a scenario whose dogs obey the environment."""
    _warn_of_replaced(overrides, STRATEGY_KEY, 'the actions steer the dogs')
    _warn_of_replaced(overrides, 'seed', 'reset(seed=...) chooses the seed')
    dog = learner.Learner if objective.observation else learner.PlainLearner
    strategy = {STRATEGY_KEY: f'{learner.__file__}:{dog.__name__}'}
    loaded = load_scenario(scenario, {**(overrides or {}), **strategy})
    if loaded.dog.count == 0:
        raise InputError('dog.count: is 0, so there is no dog to train')
    return _without_ranges(loaded)


def with_options(scenario: Scenario, options: Mapping[str, Any] | None) -> Scenario:
    """Apply the scenario keys of a reset, which must leave the spaces as they are."""
    if not options:
        return scenario
    _warn_of_replaced(options, 'seed', 'reset(seed=...) chooses the seed')
    changed = scenario_from_document(scenario.document, options)
    dogs = [
        (each.dog.count, each.dog.strategy, each.parameters[DOG]) for each in (scenario, changed)
    ]
    if (scenario.goal.second is None) != (changed.goal.second is None):
        raise InputError('options cannot add or remove goal.second; make a new environment instead')
    if dogs[0] != dogs[1]:
        raise InputError('options cannot change the dogs; make a new environment instead')
    return _without_ranges(changed)


def _without_ranges(scenario: Scenario) -> Scenario:
    for key in scenario.ranges:
        raise InputError(
            f'ranges.{key}: an environment draws no values; set that to null, and give each '
            "episode's value to reset(options=...)"
        )
    return scenario


def _warn_of_replaced(keys: Mapping[str, Any] | None, key: str, reason: str) -> None:
    if key in dict(flatten(keys or {})):
        warn_of_unused({key: reason})
