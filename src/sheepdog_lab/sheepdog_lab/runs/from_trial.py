"""Make a `Run` by simulating it."""

import dataclasses
import itertools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from occlusion_sim.simulation import Simulation
from sheepdog_core.agents.percepts import Percepts, percept_of
from sheepdog_core.agents.plugins import import_edits
from sheepdog_core.agents.plugins.versions import given_versions
from sheepdog_core.errors import InputError
from sheepdog_core.herd import DOG
from sheepdog_core.loading import load_scenario
from sheepdog_core.loading.changes import runnable
from sheepdog_core.scenario import Scenario
from sheepdog_lab.frames import Tracks, Watcher, length_unit_name
from sheepdog_lab.runs.agent_history import AgentStep, Steps
from sheepdog_lab.runs.run import Run
from sheepdog_lab.trials.trial import run_trial

_MOST_POSITIONS_KEPT = 4_000_000  # 64 MB


def trial(
    scenario: str | Path | Scenario = 'paper',
    overrides: Mapping[str, Any] | None = None,
    *,
    seed: int | None = None,
) -> Run:
    """Run a scenario without ROS. Overrides go by dotted key, such as `{'sheep.count': 5}`.

    A very large run keeps only its summary, and is simulated again when its frames are asked for.
    """
    changes = {**(overrides or {}), **({} if seed is None else {'seed': seed})}
    if not isinstance(scenario, Scenario):
        name, resolved = Path(scenario).stem, load_scenario(scenario, changes)
    else:
        import_edits()
        name, resolved = 'trial', runnable(scenario, changes)
    return run_of(resolved, name)


def run_of(
    scenario: Scenario, name: str, watchers: Iterable[Watcher] = (), *, keep: bool = True
) -> Run:
    """Simulate a scenario. Without `keep`, its frames are simulated again when they are wanted."""
    kept: list[Tracks] = []
    positions = scenario.steps * (scenario.sheep.count + scenario.dog.count)
    fits = keep and positions <= _MOST_POSITIONS_KEPT
    versions = given_versions(scenario)

    def check_unedited() -> None:
        if given_versions(scenario) != versions:
            raise InputError(f'{name}: a file of this run has been edited; run the trial again')

    def agent_steps(kind: int, number: int) -> Steps:
        check_unedited()
        yield from _simulated_steps(scenario, kind, number)

    def stream(watcher: Watcher) -> None:
        if not fits:
            check_unedited()
            run_trial(dataclasses.replace(scenario, measures=()), [watcher])
        for chunk in kept:
            watcher(chunk)

    return Run(
        name=f'{name}, seed {scenario.seed}',
        summary=run_trial(scenario, [*watchers, kept.append] if fits else watchers),
        scenario=scenario,
        stream=stream,
        ids=scenario.agent_names,
        unit_name=length_unit_name(scenario),
        notes=[],
        agent_steps=agent_steps,
    )


def _simulated_steps(scenario: Scenario, kind: int, number: int) -> Steps:
    simulation = Simulation(scenario)
    groups = [simulation.dogs] if kind == DOG else simulation.sheep.groups
    agents = next(each for each in groups if number in each.numbers)
    row = number - agents.numbers.start

    def describe() -> AgentStep:
        percept = Percepts._make(map(np.copy, percept_of(sensed[kind], number)))
        memory, command = agents.memory[row].copy(), agents.commands[row].copy()
        return AgentStep(percept, memory, command, agents.explain(percept, row))

    for step in itertools.count():
        sensed = simulation.sense()
        simulation.act(*sensed)
        yield step, describe
