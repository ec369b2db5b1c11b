"""The contract of a task, built in or the user's own."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sheepdog_core.agents.behaviour import Component
from sheepdog_core.arrays import Flags, Floats
from sheepdog_core.herd import BODY
from sheepdog_core.inside import corners_of, has_reached, inside_each
from sheepdog_core.scenario import Scenario


@dataclass(slots=True)
class Situation:
    """The true state of one world, in metres. What is not known is NaN."""

    step: int
    sheep: Floats  # (sheep, 2)
    dogs: Floats  # (dogs, 2)
    places: Floats  # (places, 2): the waypoints, then goal.position
    scenario: Scenario
    stage: int  # which of the places is the goal; set it to call the dogs to another
    goal: Floats  # set it to move the goal without a call

    def inside(self, place: ArrayLike | None = None) -> Flags:
        """Tell which sheep are inside the goal, or would be if it stood at a place."""
        goal, radius, corners = self._goal_at(place)
        return np.asarray(inside_each(np.array(self.sheep[None]), goal[None], radius, corners)[0])

    def has_reached(self, place: ArrayLike | None = None) -> bool:
        """Tell whether as much of the herd is inside as `goal.success.share` asks for."""
        sheep, share = np.zeros(len(self.sheep), BODY), self.scenario.goal.success.share
        sheep['x'], sheep['y'] = self.sheep.T
        return has_reached(sheep, *self._goal_at(place), np.nan if share is None else float(share))

    def _goal_at(self, place: ArrayLike | None) -> tuple[Floats, float, Floats]:
        goal = np.array(self.goal if place is None else place, float).reshape(2)
        return goal, self.scenario.goal.tolerance, corners_of(self.scenario)


class Task(Component):
    """Says where the dogs' goal is, and whether they have succeeded. Keep all state in `memory`.

    It runs where the true state is known: in the world, or in the bridge. Everybody else reads its
    verdict from the state. The fields of `Parameters` become scenario keys under `goal.SECTION`.
    """

    # If true, `judge` gets `Herds` and all their memory, and writes the worlds' records itself.
    in_batches: ClassVar[bool] = False

    @abstractmethod
    def judge(self, now: Any, memory: Any, parameters: Any) -> Any:
        """Take each step's `Situation`. Return whether it meets the rule, or else a `Verdict`."""
