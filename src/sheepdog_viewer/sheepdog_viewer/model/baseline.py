"""The time that a strategy takes from the start that a person plays, for comparison."""

import contextlib
import dataclasses
import time
from typing import Any

from sheepdog_core.loading import changed_scenario
from sheepdog_core.scenario import Scenario
from sheepdog_lab.frames import Tracks
from sheepdog_lab.measures.per_frame import measure
from sheepdog_lab.trials.trial import run_trial, warm_up
from sheepdog_viewer.model.history import Cursor, History

_LONGEST_TRIAL = 20.0  # seconds


def run_baseline(scenario: Scenario, strategy: str) -> dict[str, Any]:
    """Run a trial until it succeeds, the steps end or the time limit passes."""
    scenario = changed_scenario(scenario, {'dog.strategy': strategy})
    # A measure's file is not among those that the page may run.
    scenario = dataclasses.replace(scenario, measures=())
    warm_up(scenario)  # so that compiling does not use up the time
    deadline = time.monotonic() + _LONGEST_TRIAL
    distances: list[float] = []

    def watch(chunk: Tracks) -> None:
        if time.monotonic() > deadline:
            raise TimeoutError
        distances.extend(measure(chunk)['goal_distance'].tolist())

    success_step = None
    with contextlib.suppress(TimeoutError):
        success_step = run_trial(scenario, [watch], until_success=True)['success_step']
    steps = max(len(distances) - 1, 0) if success_step is None else success_step
    history = History()
    for step, distance in enumerate(distances[: steps + 1]):
        history.add(step, distance, 0.0)
    curve, _ = history.since(Cursor())
    return {'arrived': success_step is not None, 'steps': steps, 'curve': curve}
