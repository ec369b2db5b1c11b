"""The processes of the robots: the bridge, and the emulator if there is no hardware."""

import dataclasses

from hw_bridge.assignment import check_assignment, roster_for, senses_by_light, simulated_agents
from hw_bridge.drivers.three_pi.budget import checked_budget
from hw_bridge.drivers.three_pi.coordinator import Coordinator
from hw_bridge.ignored_keys import set_but_ignored
from hw_bridge.roster import Radio, Roster, load_roster, roster_text
from sheepdog_bringup.plan.parts import Launch, Process
from sheepdog_bringup.plan.simulation import PERCEPTION
from sheepdog_core.errors import InputError
from sheepdog_core.wording import say
from sheepdog_emulation.bench import calibrated, check_emulable, uncalibrated
from sheepdog_emulation.robots import EmulatedRobots


def robot_processes(launch: Launch) -> list[Process]:
    arguments, scenario = launch.arguments, launch.scenario
    emulated = arguments.backend == 'emulated'
    if not (arguments.robots or emulated):
        raise InputError(
            'backend:=hardware needs robots:=ROSTER; copy config/rosters/paper.yaml to begin one'
        )
    roster = load_roster(arguments.robots) if arguments.robots else roster_for(scenario)
    check_assignment(roster, scenario)
    by_light = senses_by_light(roster, scenario)
    checked_budget(roster, scenario.units.step, flashing=by_light)
    for key, reason in set_but_ignored(roster, scenario, emulated=emulated).items():
        say(f'{key}: has no effect, since {reason}')
    if emulated:
        roster = _for_emulation(roster, launch)
    else:
        _check_ports(roster)

    roster_file = launch.folder / 'roster.yaml'
    roster_file.write_text(roster_text(roster), encoding='utf-8')
    scenario_option, *options = launch.director_arguments()
    inputs = (scenario_option, f'--robots={roster_file}')
    options += [f'--backend={arguments.backend}', *['--arm'] * arguments.arm]
    mixed = simulated_agents(roster, scenario)
    executable = (
        ('sheepdog_emulation', 'mixed_bridge_node') if mixed else ('hw_bridge', 'bridge_node')
    )
    # The bridge comes first, so that it is the first to hear of Ctrl-C.
    return [
        Process('bridge', *executable, (*inputs, *options), leads=True),
        *[Process('emulator', 'sheepdog_emulation', 'emulator_node', inputs)] * emulated,
        *[PERCEPTION] * (not by_light),
    ]


def _for_emulation(roster: Roster, launch: Launch) -> Roster:
    check_emulable(roster, launch.scenario)
    if roster.emulation.calibrate and uncalibrated(roster):
        say("running 'calibrate' on the emulated robots")
        roster = calibrated(roster, launch.scenario)
    EmulatedRobots(roster, launch.scenario)  # compiles its kernels while no bridge is kept waiting
    radios = (
        Radio(str(launch.folder / f'xbee_{number}'), radio.baud)
        for number, radio in enumerate(roster.radios)
    )
    return dataclasses.replace(roster, radios=tuple(radios))


def _check_ports(roster: Roster) -> None:
    for radio in roster.radios:
        coordinator = Coordinator(radio.port, radio.baud)
        coordinator.read(0.0)
        if coordinator.problem:
            raise InputError(f'robots: {coordinator.problem}')
        coordinator.close()
