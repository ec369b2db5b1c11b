"""Records a run's topics into a rosbag2 folder.

It acknowledges a step only once all of its messages are in the file, so a simulation loses none,
and a crash loses no more steps than the world may run ahead.
"""

import argparse
import itertools
import json
import math
import os
import time
from fnmatch import fnmatchcase
from operator import itemgetter
from pathlib import Path

from rclpy.node import Node
from rclpy.serialization import deserialize_message

from sheepdog_core.errors import RunError
from sheepdog_core.wording import say
from sheepdog_lab.io.bags.records import ANALYSED, NAMESPACE_KEY, REMAPPED_KEY, stamp_in
from sheepdog_lab.io.bags.writer import BagWriter, Entry
from sheepdog_lab.ros.raw_subscriptions import RawSubscriptions
from sheepdog_msgs.msg import RunStatus
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.names import namespace_of, relative
from sheepdog_ros.runtime.conversions import stamp_of
from sheepdog_ros.runtime.followers import Follower
from sheepdog_ros.runtime.process import NodeProcess, run_process
from sheepdog_ros.runtime.qos import WINDOW

# Messages are taken in batches, which costs a fraction of waking for each. A batch is due after
# this many steps, so that the world need not wait, or after this many seconds.
_BATCH_STEPS = WINDOW // 2
_BATCH_SECONDS = 0.25
_SHORTEST_SLEEP, _LONGEST_SLEEP = 0.001, 0.02
_DISCOVERY_SECONDS = 0.5
# The time to wait for the last messages of the other nodes, which stop when the recorder does.
_LINGER_SECONDS = 0.2
_START_SECONDS = 60.0
_ALSO_KEPT = (topics.ACKNOWLEDGEMENTS, topics.MARKERS, topics.GOAL_POSE)


class Recorder:
    """Among the `options`, step topics and inputs are named as if the herd had no namespace."""

    def __init__(self, node: Node, options: argparse.Namespace) -> None:
        folder, step_topics, inputs = options.folder, options.step_topic, options.input
        provenance = json.loads(options.provenance.read_bytes()) if options.provenance else {}
        namespace = namespace_of(node)
        usual = (*ANALYSED, *step_topics, *inputs)
        names = {name: node.resolve_topic_name(relative(name)) for name in usual}
        remapped = {actual: name for name, actual in names.items() if actual != namespace + name}
        provenance = provenance | {NAMESPACE_KEY: namespace, REMAPPED_KEY: remapped}
        self._node, self._folder, self._provenance = node, folder, provenance
        self._state, self._status = names[topics.STATE], names[topics.STATUS]
        self._clock = node.resolve_topic_name(topics.CLOCK)
        self._step_topics = {self._state, *(names[name] for name in step_topics)}
        self._inputs = {names[name] for name in inputs}
        # The field `run` of these topics tells when to start the next bag.
        self._numbered = (names[topics.SCENARIO], names[topics.EVENTS], self._state)
        # Topics with these endings are published once, and apply to every run.
        self._static = (names[topics.PROVENANCE], topics.TF_STATIC)
        self._bag_per_run = options.bag_per_run
        self._bag = BagWriter(folder, provenance)
        self._run: int | None = None
        self._named = [self._resolved(name) for name in options.named_topic]
        used = map(self._resolved, [*map(relative, _ALSO_KEPT), *options.topic])
        wanted = [*names.values(), self._clock, *used, *self._named]
        # A new publisher may reach the world sooner than us, so the world passes its commands on.
        taken = {name.replace(topics.COMMAND, topics.TAKEN_COMMAND): name for name in inputs}
        relays = {self._resolved(relative(relay)): names[name] for relay, name in taken.items()}
        self._subscriptions = RawSubscriptions(node, wanted, relays)
        self._deadline = time.monotonic() + _START_SECONDS
        self._follower: Follower | None = None
        self._acknowledged = (-1, False)
        self._states: list[Entry] = []
        self._batch_taken = self._discovered = -math.inf
        self._step_seconds = _LONGEST_SLEEP

    def poll(self) -> float:
        """Do what is due, and return the seconds until more may be."""
        now = time.monotonic()
        starting = not (self._follower and self._step_topics <= self._subscriptions.keys())
        if starting or now - self._discovered > _DISCOVERY_SECONDS:
            self._discovered = now
            self._subscriptions.discover()
        if self._state in self._subscriptions:
            self._subscriptions[self._state].drain(self._states)
        elif now >= self._deadline:
            self._close_bag()
            raise RunError(
                f'the recorder cannot find {self._state}; with a discovery server, check that it '
                'runs, and that your own Fast DDS profile says SUPER_CLIENT'
            )
        waited = now - self._batch_taken
        if starting or len(self._states) >= _BATCH_STEPS or waited > _BATCH_SECONDS:
            self._step_seconds = waited / max(1, len(self._states))
            self._batch_taken = now
            self._take_batch()
            self._acknowledge()
        return min(max(2 * self._step_seconds, _SHORTEST_SLEEP), _LONGEST_SLEEP)

    def finish(self) -> None:
        time.sleep(_LINGER_SECONDS)
        self._take_batch()
        self._close_bag()
        heard = [name for name, each in self._subscriptions.items() if each.latest]
        for pattern in self._named:
            if not any(fnmatchcase(name, pattern) for name in heard):
                say(f'record_topics:= nothing came on {pattern}')

    def _resolved(self, name: str) -> str:
        if '*' not in name:
            return str(self._node.resolve_topic_name(name))
        return name if name.startswith('/') else f'{namespace_of(self._node)}/{name}'

    def _take_batch(self) -> None:
        entries, self._states = self._states, []
        for subscription in self._subscriptions.values():
            subscription.drain(entries)
        entries.sort(key=itemgetter(0))
        while self._bag_per_run and (first := self._start_of_next_run(entries)) is not None:
            self._bag.write(entries[:first])
            entries = entries[first:]
            self._open_next_bag(entries[0][0])
        if entries:
            self._bag.write(entries)
            self._bag.flush()

    def _start_of_next_run(self, entries: list[Entry]) -> int | None:
        for index, (_, _, topic, data) in enumerate(entries):
            if topic.name in self._numbered:
                run = deserialize_message(data, self._subscriptions[topic.name].type).run
                before, self._run = self._run, max(run, self._run or 0)
                if before is not None and run > before:
                    return index
        return None

    def _open_next_bag(self, now: int) -> None:
        self._close_bag()
        names = (Path(f'{self._folder}-{number}') for number in itertools.count(2))
        folder = next(name for name in names if not os.path.lexists(name))
        self._bag = BagWriter(folder, self._provenance)
        for name, subscription in self._subscriptions.items():
            if name.endswith(self._static) and subscription.latest:
                self._bag.write([(now, *subscription.latest[1:])])

    def _close_bag(self) -> None:
        self._bag.close()
        folder, has_run = self._bag.folder, self._bag.holds(self._state)
        say(f'recorded {folder}' if has_run else f'warning: {folder} holds no step of a run')

    def _latest(self, name: str) -> bytes | None:
        subscription = self._subscriptions.get(name)
        return subscription.latest[3] if subscription and subscription.latest else None

    def _acknowledge(self) -> None:
        if (status := self._latest(self._status)) is None:
            return
        status = deserialize_message(status, RunStatus)
        if self._follower is None:
            # These are not latched, so their first messages would be lost to a later subscriber.
            needed = self._inputs | ({self._clock} if status.backend == 'sim' else set())
            if not needed <= self._subscriptions.keys():
                return
            self._follower = Follower(self._node)
        latest = [self._latest(name) for name in self._step_topics]
        held = min(stamp_in(data) if data else -1 for data in latest)
        finished = status.phase == RunStatus.FINISHED and status.header.stamp == stamp_of(held)
        if (held, finished) > self._acknowledged:
            self._acknowledged = (held, finished)
            self._follower.acknowledge(stamp_of(held), finished=finished)


def _run(process: NodeProcess) -> None:
    recorder = Recorder(process.node('recorder'), process.arguments)
    while not process.stopping:
        process.serve_others()
        time.sleep(recorder.poll())
    recorder.finish()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--folder', type=Path, required=True, help='the bag, which must not exist')
    parser.add_argument('--provenance', type=Path, metavar='FILE', help='JSON to keep with it')
    parser.add_argument('--bag-per-run', action='store_true', help='go on in FOLDER-2, and so on')
    for option, meaning in (
        ('--step-topic', 'one that answers each state'),
        ('--topic', 'one that the run may use'),
        ('--named-topic', 'one that must come'),
        ('--input', "an external agent's cmd_vel"),
    ):
        parser.add_argument(option, action='append', default=[], metavar='TOPIC', help=meaning)


def main() -> None:
    add_arguments(parser := argparse.ArgumentParser(description=__doc__))
    parser.set_defaults(batch=True)
    run_process(parser, _run)


if __name__ == '__main__':
    main()
