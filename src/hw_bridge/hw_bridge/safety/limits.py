"""A robot's size and highest speeds: its own if the roster gives them, or else its type's."""

import math
from typing import NamedTuple

from hw_bridge.motion import Velocity
from hw_bridge.roster import Entry, RobotType, Roster, shipped_types
from sheepdog_core.scenario import Scenario


class Limits(NamedTuple):
    radius: float
    max_speed: float
    max_turn_rate: float
    max_wheel_speed: float = math.inf
    track: float = 0.0

    def within(self, velocity: Velocity) -> Velocity:
        """Slow both speeds by one factor, so that the robot still follows the same arc."""
        forward, turn = abs(velocity.forward), abs(velocity.turn)
        excess = max(
            1.0,
            forward / self.max_speed,
            turn / self.max_turn_rate,
            (forward + turn * self.track / 2) / self.max_wheel_speed,
        )
        return Velocity(velocity.forward / excess, velocity.turn / excess)


def robot_limits(roster: Roster, name: str, radius: float) -> Limits:
    """`radius` is the scenario's. It serves for a 3pi, and for a simulated agent."""
    entry, safety = roster.robots.get(name, Entry()), roster.safety
    if entry.size_is_unknown:
        radius = max(radius, *(kind.radius for kind in shipped_types().values()))
    kind = roster.type_of(name) if entry.type else None
    kind = kind or RobotType(radius, math.inf, math.inf)
    speed, turn_rate = entry.max_speed or kind.max_speed, entry.max_turn_rate or kind.max_turn_rate
    return Limits(
        entry.radius or kind.radius,
        min(speed, safety.max_speed),
        min(turn_rate, safety.max_turn_rate),
        max(speed, turn_rate * kind.track / 2) if kind.track else math.inf,
        kind.track,
    )


def limit_warnings(roster: Roster, scenario: Scenario, name: str) -> list[str]:
    """Say where the scenario describes another robot than this one."""
    limits, metre = robot_limits(roster, name, scenario.radius), scenario.units.length
    species, warnings = name.partition('_')[0], []
    if roster.robots[name].size_is_unknown:
        warnings.append(
            f'its size is unknown, so it is given the room of a radius of {limits.radius:g} m: '
            'set its type or its radius in the roster'
        )
    elif limits.radius > 1.1 * scenario.radius:
        warnings.append(
            f'its radius is {limits.radius:g} m, but the agents take it for {scenario.radius:g} m: '
            f'set radius to {limits.radius / metre:g} in the scenario'
        )
    asked, is_own = getattr(scenario, species).max_speed, limits.max_speed < roster.safety.max_speed
    if is_own and asked is not None and asked > 1.01 * limits.max_speed:
        warnings.append(
            f'it is held to {limits.max_speed:g} m/s, but {species}.max_speed is {asked:.3g} m/s'
        )
    return warnings
