"""The viewer's subscription to the tracker's picture, over real DDS."""

from sensor_msgs.msg import CompressedImage

from hw_bridge.topics import TRACKER_PICTURE
from sheepdog_bringup.ros_env.domains import claimed_network
from sheepdog_viewer.ros import camera_picture


def test_the_picture_is_taken_only_on_demand_and_is_never_stale(join, monkeypatch):
    with claimed_network('test') as network:
        client = join(network.domain)
        camera = camera_picture.CameraPicture(client.node)
        tracker = client.node.create_publisher(CompressedImage, TRACKER_PICTURE, 1)
        assert tracker.get_subscription_count() == 0
        picture = CompressedImage(data=b'jpeg')
        assert client.until(lambda: tracker.publish(picture) or camera.latest()) == b'jpeg'
        monkeypatch.setattr(camera_picture, '_STALE_AFTER', 0.0)
        monkeypatch.setattr(camera_picture, '_IDLE_AFTER', 0.0)
        assert camera.latest() == b''
        camera.rest_if_idle()
        client.until(lambda: tracker.get_subscription_count() == 0)
