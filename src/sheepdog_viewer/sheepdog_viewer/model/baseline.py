"""The time that a strategy takes from the start that a person plays, for comparison."""

import time
from typing import Any

from sheepdog_core.loading import changed_scenario
from sheepdog_core.scenario import Scenario
from sheepdog_lab.trials.simulation import Simulation
from sheepdog_viewer.model.history import Cursor, History

_LONGEST_TRIAL = 20.0  # seconds


def run_baseline(scenario: Scenario, strategy: str) -> dict[str, Any]:
    """Run a trial until the herd arrives, the steps end or the time limit passes."""
    scenario = changed_scenario(scenario, {'dog.strategy': strategy})
    simulation, history = Simulation(scenario), History()
    herd, deadline = simulation.herd, time.monotonic() + _LONGEST_TRIAL
    while True:
        distance = herd.goal_distance
        history.add(herd.step, distance, 0.0)
        arrived = distance <= scenario.goal.tolerance
        if arrived or herd.step >= scenario.steps or time.monotonic() > deadline:
            break
        simulation.step()
    curve, _ = history.since(Cursor())
    return {'arrived': arrived, 'steps': herd.step, 'curve': curve}
