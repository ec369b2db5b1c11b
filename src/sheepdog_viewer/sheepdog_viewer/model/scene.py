"""A scenario as the page needs it. This is the way in to all of the model that imports Numba."""

import functools
import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any

from sheepdog_core import palette
from sheepdog_core.agents.plugins import import_edits
from sheepdog_core.agents.plugins.trust import TrustedFiles
from sheepdog_core.errors import InputError
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.inside import needed_of, split_counts
from sheepdog_core.loading import scenario_from_json
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.goal_schema import GATHER, ROUTE, SPLIT
from sheepdog_lab.measures.outcome.rule import rule_text
from sheepdog_viewer.model import form
from sheepdog_viewer.model.agent_view import AgentView, sight_of_dogs
from sheepdog_viewer.model.baseline import run_baseline
from sheepdog_viewer.model.landscape import landscape_of
from sheepdog_viewer.model.progress import Progress


def _groups(scenario: Scenario) -> list[dict[str, Any]]:
    """Describe the herd's parts, of which there is at least one."""
    sheep = scenario.sheep
    models = [group.model or sheep.model for group in sheep.groups] or [sheep.model]
    parts = zip(
        sheep.group_numbers or [range(sheep.count)], models, itertools.cycle(palette.GROUPS)
    )
    return [
        {'first': numbers.start, 'end': numbers.stop, 'model': model, 'colour': colour}
        for numbers, model, colour in parts
    ]


def _task(scenario: Scenario) -> dict[str, Any]:
    goal, count, success = scenario.goal, scenario.sheep.count, scenario.goal.success
    needed = success.share and needed_of(success.share, count)
    if goal.second and goal.kind == SPLIT:
        needed = sum(split_counts(goal.second.share, success.share or 1.0, count))
    return {
        'rule': {
            'text': rule_text(scenario, count),
            'needed': None if goal.keep_out else needed,
            'hold': success.hold,
            'untilEnd': success.until_end,
            'isArrival': goal.kind in (GATHER, ROUTE),
        },
        'places': goal.places,
        'hasRoute': goal.has_route,
        'second': goal.second and {'at': goal.second.position, 'radius': goal.second_tolerance},
        'keepOut': goal.keep_out,
    }


class Scenes:
    """Answers questions on scenarios that arrive as JSON. It runs no other files than `files`."""

    def __init__(self, files: Iterable[str] = ()) -> None:
        self._trusted = TrustedFiles(files)
        self.scenario = functools.lru_cache(maxsize=8)(self._load)
        self.progress = Progress(self.scenario)
        self.agent_view = functools.lru_cache(maxsize=8)(self._agent_view)

    def import_edits(self) -> None:
        """Take up edited plug-ins, as all nodes do when a run begins."""
        import_edits()
        self.scenario.cache_clear()
        self.agent_view.cache_clear()

    def _agent_view(self, text: str, body: int) -> AgentView:
        return AgentView(self.scenario(text), body)

    def _load(self, text: str) -> Scenario:
        """Rebuild a scenario. It has `parameters` only if its plug-ins may be, and can be, run."""
        try:
            return scenario_from_json(text, trusted=self._trusted)
        except InputError:  # a bag may name a file, or a plug-in that this machine lacks
            return scenario_from_json(text, plugins=False)

    def describe(self, text: str, launched: str | None = None) -> dict[str, Any]:
        """Lengths are in metres, but the settings' values are in the scenario's units."""
        scenario = self.scenario(text)
        view = scenario.perception.field_of_view
        area = scenario.goal.polygon_at(scenario.goal.position)
        return {
            'unit': scenario.units.length,
            'period': scenario.units.step,
            'steps': scenario.steps,
            'seed': scenario.seed,
            'radius': scenario.radius,
            'eyeHeight': scenario.arena.ground.eye_height,
            'wheeled': [scenario.drive_of(kind) == 'differential' for kind in (SHEEP, DOG)],
            'fieldOfView': math.radians(view) if view < 360.0 else None,
            'groups': _groups(scenario),
            **_task(scenario),
            'tolerance': scenario.goal.tolerance,
            'goalArea': area and list(area.exterior.coords),
            'sheep': scenario.sheep.count,
            'dogs': scenario.dog.count,
            'model': scenario.sheep.model,
            'strategy': scenario.dog.strategy,
            'tags': scenario.tags,
            'colours': {
                'sheep': palette.SHEEP,
                'dog': palette.DOG,
                'goal': palette.GOAL,
                'substitute': palette.SUBSTITUTE,
            },
            'settings': list(form.fields_of(scenario, self._trusted)),
            **(form.describe_changes(self.scenario(launched), scenario) if launched else {}),
        }

    def landscape(self, text: str) -> dict[str, Any] | None:
        scenario = self.scenario(text)
        return None if scenario.arena.is_open else landscape_of(scenario)

    def sight_of_dogs(self, text: str, state: Any) -> list[bool]:
        return sight_of_dogs(self.scenario(text), state)

    def baseline(self, text: str, strategy: str) -> dict[str, Any]:
        return run_baseline(self.scenario(text), strategy)

    def check_offered(self, text: str, changes: Mapping[str, Any]) -> None:
        form.check_offered(self.scenario(text), self._trusted, changes)

    def undoing(self, text: str, launched: str, key: Any) -> list[dict[str, Any]]:
        return form.undoing(self.scenario(launched), self.scenario(text), key)
