"""Whether the robots of a roster can play the agents of a scenario."""

from hw_bridge.roster import GOAL, Roster
from hw_bridge.safety.fence import Fence
from sheepdog_core.errors import InputError
from sheepdog_core.herd import DOG, KIND_NAMES, SHEEP
from sheepdog_core.scenario import Scenario

MAX_STEP_TIME = 0.25  # so that a command, and a repeat of it, arrive before the last one expires


def check_assignment(roster: Roster, scenario: Scenario) -> None:
    """Refuse a roster that does not fit the scenario."""
    for kind in (SHEEP, DOG):
        species, drive = KIND_NAMES[kind], scenario.species(kind).drive
        are_robots = any(name.startswith(species) for name in roster.robots)
        if scenario.drive_of(kind) != 'differential' and (are_robots or not drive):
            raise InputError(
                f'{f"{species}." if drive else ""}drive: robots cannot slide sideways; '
                'use scenario:=robots, or one that extends it'
            )
    if spare := sorted(roster.robots.keys() - {*scenario.agent_names, GOAL}):
        raise InputError(
            f'robots: the scenario has no {spare[0]}; take it off the roster, '
            f'or raise {spare[0].partition("_")[0]}.count'
        )
    for name, entry in roster.robots.items():
        if name != GOAL and not entry.contacts:
            raise InputError(f'robots: {name} needs an address (a 3pi) or a cmd_vel (a ROS robot)')
    if (step := scenario.units.step) > MAX_STEP_TIME:
        raise InputError(
            f'units.step: is {step:g} s, but robots stop unless commanded every {MAX_STEP_TIME} s; '
            'shorten it'
        )
    if roster.tracking:
        Fence(roster, scenario)  # which refuses to be missing
    if roster.lidar:
        _check_lidars(roster, scenario)
    elif roster.senses_by_light(scenario):
        if scenario.goal.waypoints:
            raise InputError(
                'goal.waypoints: these robots find the goal by a lamp, which stays put'
            )
        if GOAL not in roster.robots:
            raise InputError("robots: the dog finds the goal by its lamp; add 'goal' to the roster")
    elif roster.tracking is None:
        missing = roster.simulated_agents(scenario)
        reason, fix = (
            (f'{missing[0]} is not on the roster, and simulated agents need', 'add it')
            if missing
            else ('ideal perception needs', 'set perception.sensor=light')
        )
        raise InputError(f'robots: {reason} motion capture; {fix}, or a motion_capture section')


def _check_lidars(roster: Roster, scenario: Scenario) -> None:
    if not scenario.perception.by_lidar:
        raise InputError(
            'perception.sensor: the robots sense with their lidars; set it to lidar, '
            'or use scenario:=lidar'
        )
    if missing := [
        n for n in scenario.agent_names[scenario.sheep.count :] if n not in roster.robots
    ]:
        raise InputError(
            f'robots: with a lidar nobody is simulated; add {missing[0]}, or lower dog.count'
        )
