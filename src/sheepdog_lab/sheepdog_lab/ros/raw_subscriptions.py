"""Subscribe to chosen topics once somebody publishes them, and take their messages undecoded."""

from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from sheepdog_core.wording import say
from sheepdog_lab.io.bags.records import Topic
from sheepdog_lab.io.bags.writer import Entry
from sheepdog_lab.ros.message_types import installed_definition, message_class
from sheepdog_ros.runtime.process import take_messages

# Messages that may wait on one topic between two calls of `drain`.
_DEPTH = 1000


class RawSubscription:
    """One topic. Nothing wakes the process for a message: they wait until `drain` takes them."""

    def __init__(self, node: Node, name: str, publishers: list[Any], stored_as: str) -> None:
        first, offers = publishers[0], [publisher.qos_profile for publisher in publishers]
        self.type = message_class(first.topic_type)
        type_hash = str(first.topic_type_hash)
        self.topic = Topic(
            stored_as,
            first.topic_type,
            installed_definition(first.topic_type),
            type_hash if type_hash.startswith('RIHS') else '',
            [_described(offer) for offer in offers if name == stored_as],
        )
        # Asking for more than a publisher offers would get nothing from it.
        qos = QoSProfile(depth=_DEPTH)
        if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers):
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        self._subscription = node.create_subscription(self.type, name, id, qos, raw=True)
        self.latest: Entry | None = None

    def drain(self, entries: list[Entry]) -> None:
        """Append the messages that have come."""
        for data, times in take_messages(self._subscription):
            self.latest = (times['received_timestamp'], times['source_timestamp'], self.topic, data)
            entries.append(self.latest)


class RawSubscriptions(dict[str, RawSubscription]):
    """The subscriptions by topic name. A name among the `wanted` may have `*` for any text.

    The topics among the keys of `relays` are stored in place of those that they repeat.
    """

    def __init__(self, node: Node, wanted: Collection[str], relays: Mapping[str, str]) -> None:
        super().__init__()
        self._node, self._relays = node, relays
        self._wanted, self._patterns = {*wanted, *relays}, [each for each in wanted if '*' in each]
        self._refused = set(relays.values())

    def discover(self) -> None:
        for name, _ in self._node.get_topic_names_and_types():
            stored_as = self._relays.get(name, name)
            if stored_as in self or name in self._refused or not self._is_wanted(name):
                continue
            if publishers := self._node.get_publishers_info_by_topic(name):
                try:
                    self[stored_as] = RawSubscription(self._node, name, publishers, stored_as)
                except LookupError:
                    self._refused.add(name)
                    missing = publishers[0].topic_type
                    say(f'not recording {name}: {missing} is not installed')

    def _is_wanted(self, name: str) -> bool:
        if name in self._wanted:
            return True
        is_hidden = '/_' in name.removeprefix(self._node.get_namespace().rstrip('/'))
        return not is_hidden and any(fnmatchcase(name, pattern) for pattern in self._patterns)


def _described(qos: QoSProfile) -> dict[str, Any]:
    """Write a profile as rosbag2's metadata does from version 9 on."""

    def time(duration: Any) -> dict[str, int]:
        return dict(zip(('sec', 'nsec'), divmod(duration.nanoseconds, 10**9), strict=True))

    return {
        'history': qos.history.name.lower(),
        'depth': qos.depth,
        'reliability': qos.reliability.name.lower(),
        'durability': qos.durability.name.lower(),
        'deadline': time(qos.deadline),
        'lifespan': time(qos.lifespan),
        'liveliness': qos.liveliness.name.lower(),
        'liveliness_lease_duration': time(qos.liveliness_lease_duration),
        'avoid_ros_namespace_conventions': qos.avoid_ros_namespace_conventions,
    }
