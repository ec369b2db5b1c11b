"""The agents' latest commands, and what the scenario's latency, limits and breakdowns leave."""

from collections.abc import Mapping

import numpy as np

from hw_bridge.motion import Velocity
from sheepdog_core.actuators import Actuators
from sheepdog_core.scenario import Scenario


class Commands:
    """Those of one run."""

    def __init__(self, scenario: Scenario) -> None:
        self._actuators = Actuators(scenario)
        self._rows = {name: row for row, name in enumerate(scenario.agent_names)}
        self._wanted = np.zeros((len(self._rows), 3))
        self.follow({}, 0)  # so that its kernels are loaded before any robot moves

    def configure(self, scenario: Scenario) -> None:
        self._actuators.configure(scenario)

    def stop(self) -> None:
        """Forget them all, so that no robot sets off on a command from before."""
        self._wanted[:] = 0.0
        self._actuators.stop()

    def follow(self, wanted: Mapping[str, Velocity], step: int) -> dict[str, Velocity]:
        """Return what is left of some commands. Call it at every step, also at one with none."""
        for name, velocity in wanted.items():
            self._wanted[self._rows[name], ::2] = velocity
        followed = self._actuators.follow(self._wanted, np.array([max(step, 0)]))
        return {name: Velocity(*followed[self._rows[name], ::2].tolist()) for name in wanted}
