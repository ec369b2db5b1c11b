"""Emulated robots by the wall clock: 3pis behind a pseudo-terminal, or others in MuJoCo.

/emulator/truth has the true state, which the bridge never reads. Each std_srvs/SetBool service
under /emulator causes a fault when given false, and ends it with true. All robots have
NAME/markers; 3pis have radio, port and NAME/power; the others have NAME/wifi, NAME/tag,
NAME/battery, camera/plugged, camera/live and camera/steady. One with a lidar has
NAME/lidar/plugged, NAME/lidar/live, NAME/odometry/live and NAME/clear_way.
"""

import argparse

from hw_bridge.roster import load_roster
from sheepdog_core.loading import load_scenario
from sheepdog_emulation.ros.emulator import Emulator, ThreePiEmulator
from sheepdog_emulation.rosters import runs_in_mujoco
from sheepdog_ros.runtime.process import NodeProcess, run_process


def _emulate(process: NodeProcess) -> None:
    roster = load_roster(process.arguments.robots)
    scenario = load_scenario(process.arguments.scenario)
    node = process.node('emulator', robots=True)
    if runs_in_mujoco(roster):
        from sheepdog_emulation.ros.mujoco_emulator import MujocoEmulator  # it needs the extras

        emulator: Emulator = MujocoEmulator(node, roster, scenario, process.arguments.plugin)
    else:
        emulator = ThreePiEmulator(node, roster, scenario)
    emulator.is_series = process.arguments.series
    try:
        process.spin(emulator.poll)
    finally:
        emulator.finish(process)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--scenario', default='robots', help='a name under config/, or a path')
    parser.add_argument('--robots', required=True, help='a roster of emulated robots')
    parser.add_argument('--series', action='store_true', help='as for the bridge')
    run_process(parser, _emulate)


if __name__ == '__main__':
    main()
