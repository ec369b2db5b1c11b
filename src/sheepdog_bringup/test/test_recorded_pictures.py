"""A recording holds every picture topic but the one that the tracker reads."""

import pytest
from sensor_msgs.msg import Image

from sheepdog_bringup.plan.arguments import LaunchArguments
from sheepdog_bringup.plan.observers import observer_processes
from sheepdog_bringup.plan.parts import Launch
from sheepdog_bringup.ros_env.domains import claimed_network
from sheepdog_core.loading import load_scenario
from sheepdog_lab.ros.raw_subscriptions import RawSubscriptions

ROSTER = """
robots: {dog_0: {tag: 10, tag_height: 0.2}}
camera:
  source: /webcam
  calibration: camera.yaml
  tag_size: 0.1
  floor_tags: {0: [0, 0], 1: [1, 0], 2: [0, 1]}
"""


@pytest.mark.parametrize(
    ('backend', 'topic'), [('hardware', '/webcam'), ('emulated', '/emulator/camera/image_raw')]
)
def test_the_recorder_is_told_the_cameras_topic(tmp_path, backend, topic):
    (roster := tmp_path / 'roster.yaml').write_text(ROSTER)
    arguments = LaunchArguments(
        backend=backend, robots=str(roster), record=tmp_path / 'bag', view=False
    )
    *_, recorder = observer_processes(Launch(arguments, load_scenario('paper'), tmp_path))
    assert f'--skip={topic}' in recorder.arguments


def test_other_pictures_are_recorded(join):
    with claimed_network('test') as network:
        client = join(network.domain)
        for topic in ('/webcam', '/own'):
            client.node.create_publisher(Image, topic, 1)
        subscriptions = RawSubscriptions(client.node, ['/webcam'])
        client.until(lambda: subscriptions.discover() or '/own' in subscriptions)
    assert '/webcam' not in subscriptions
