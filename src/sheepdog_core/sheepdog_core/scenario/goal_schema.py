"""The scenario's keys for the task: where the sheep belong, and when a run has succeeded."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sheepdog_core.arrays import Floats
from sheepdog_core.scenario.arena_schema import Outline, check_outline, polygon_of
from sheepdog_core.settings import LENGTH, REQUIRED, SPEED, Point, SettingError, setting

if TYPE_CHECKING:
    from shapely import Polygon

MAX_WAYPOINTS = 1000
# The kinds of task that the other keys choose, unless `goal.task` names one.
GATHER, ROUTE, SPLIT, DEFEND = 'gather', 'route', 'split', 'defend'
TASK_KEYS = ('waypoints', 'second', 'keep_out', 'task')


@dataclass(frozen=True)
class Success:
    share: float | None = setting(
        None,
        "The share of the sheep that must be inside the goal; null means the herd's centre",
        above=0,
        maximum=1,
    )
    hold: int = setting(1, 'For how many steps in a row', minimum=1, maximum=10**9)
    until_end: bool = setting(False, 'Whether those steps must last to the end of the run')


@dataclass(frozen=True)
class SecondGoal:
    position: Point = setting(REQUIRED, 'Where it is', LENGTH)
    tolerance: float | None = setting(None, "Its radius, if not the goal's", LENGTH, minimum=0)
    share: float = setting(0.5, 'The share of the sheep that belongs there', above=0)

    def check(self) -> None:
        if self.share >= 1.0:
            raise SettingError('share', 'leaves no sheep for the first goal; set it below 1')


@dataclass(frozen=True)
class Goal:
    position: Point = setting((-400.0, -400.0), 'Where the goal is', LENGTH)
    tolerance: float = setting(
        100.0, 'The herd has arrived once its centre is this near the goal', LENGTH, minimum=0
    )
    velocity: Point = setting((0.0, 0.0), 'How the goal moves; it stops at the boundary', SPEED)
    area: Outline | None = setting(
        None, 'A polygon round the goal in which sheep count as inside it, such as a pen', LENGTH
    )
    success: Success = setting(Success(), 'When a run counts as a success')
    waypoints: tuple[Point, ...] = setting(
        (), 'Places that the herd must reach in order, before the goal', LENGTH
    )
    second: SecondGoal | None = setting(
        None, 'A second goal for a part of the herd: its position, tolerance and share'
    )
    keep_out: bool = setting(False, 'Whether success is that no sheep ever enters the goal')
    task: str | None = setting(
        None, 'An installed task or FILE.py[:CLASS], which then judges the run', is_plugin=True
    )

    @property
    def kind(self) -> str:
        """The name of the task that is run."""
        return self.task or self._kind_by_keys

    @property
    def is_judged(self) -> bool:
        """Whether a task runs at each step. The plain one has nothing to tell the dogs."""
        return self.kind != GATHER

    @property
    def places(self) -> tuple[Point, ...]:
        """Where the goal is at each stage of the task."""
        return *self.waypoints, self.position

    @property
    def stages(self) -> int:
        return len(self.places)

    def polygon_at(self, place: Point | Floats) -> 'Polygon | None':
        """Return `area` while the goal stands in it. Otherwise the tolerance's disc counts."""
        if not self.area:
            return None
        import shapely

        area = polygon_of(self.area)
        return area if shapely.intersects_xy(area, place[0], place[1]) else None

    @property
    def outline(self) -> Outline:
        """The area, if it counts, as offsets from the goal. They tell its shape, not its place."""
        corners = self.area if self.area and self.polygon_at(self.position) else ()
        return tuple((x - self.position[0], y - self.position[1]) for x, y in corners)

    @property
    def has_route(self) -> bool:
        """Whether the waypoints come in order. A user's task may call them in any."""
        return bool(self.waypoints) and self.kind in (ROUTE, SPLIT)

    @property
    def second_tolerance(self) -> float:
        own = self.second.tolerance if self.second else None
        return self.tolerance if own is None else own

    @property
    def _kind_by_keys(self) -> str:
        if self.keep_out:
            return DEFEND
        return SPLIT if self.second else ROUTE if self.waypoints else GATHER

    def check(self) -> None:
        if self.area is not None:
            check_outline('area', self.area)
        if len(self.waypoints) > MAX_WAYPOINTS:
            raise SettingError('waypoints', f'has more than the limit of {MAX_WAYPOINTS:,}')
        if self.kind in (GATHER, ROUTE, SPLIT, DEFEND) and self.kind != self._kind_by_keys:
            problem = f'is {self.task}, but waypoints, second and keep_out choose'
            raise SettingError('task', f'{problem} {self._kind_by_keys}; set those instead')
        if self.kind == DEFEND and (self.waypoints or self.second):
            raise SettingError('keep_out', 'goes with neither waypoints nor second; remove one')
