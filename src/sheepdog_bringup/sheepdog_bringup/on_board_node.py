"""The sensing, the safety gate and the driver of one robot with a lidar. It obeys a bridge."""

import argparse

from hw_bridge.ros.on_board import OnBoardNode
from occlusion_sim.sensing.lidar_perception import LidarPerception
from sheepdog_ros.runtime.agent_host import follow_world
from sheepdog_ros.runtime.process import NodeProcess, run_process


def _run(process: NodeProcess) -> None:
    node = OnBoardNode(process, LidarPerception)
    if process.arguments.follow_world:
        follow_world(process, node.node)
    try:
        process.spin(node.poll)
    finally:
        node.shut_down()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--robots', required=True, help='the roster: a shipped name, or a path')
    parser.add_argument('--name', required=True, help='the robot, such as dog_0')
    parser.add_argument('--external', action='store_true', help='take commands from the bridge')
    parser.add_argument('--follow-world', action='store_true', help='end when the bridge does')
    run_process(parser, _run)


if __name__ == '__main__':
    main()
