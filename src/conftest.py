"""Fixtures that run the real command line, and join a real launch's graph."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time

import psutil
import pytest

SHEEPDOG = [sys.executable, '-c', 'from sheepdog_bringup.cli import main; raise SystemExit(main())']
# Generous, since a cold cache and a loaded machine are both allowed.
PATIENCE = 200


def wait_until(condition, what='the condition', pause=lambda: time.sleep(0.05)):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f'timed out waiting for {what}'
        pause()
    return result


class Running:
    """A command in the background, whose two outputs go to one file."""

    def __init__(self, command, log, **options):
        self._log = log
        with log.open('w') as file:
            self.process = psutil.Popen(command, stdout=file, stderr=file, **options)

    @property
    def output(self):
        return self._log.read_text()

    def wait_for(self, pattern):
        """Return the match of a regular expression in the output, once it is there."""

        def match():
            ended = self.process.poll() is not None
            found = re.search(pattern, self.output)
            assert found or not ended, f'ended without printing {pattern}:\n{self.output}'
            return found

        return wait_until(match, pattern)

    @property
    def domain(self):
        return int(self.wait_for(r'ROS domain (\d+)')[1])

    def child(self, word):
        """Return the process that has `word` in its command line, once it has started."""

        def find():
            with contextlib.suppress(psutil.Error):
                children = self.process.children(recursive=True)
                return next((c for c in children if word in ' '.join(c.cmdline())), None)

        return wait_until(find, word)

    def wait(self):
        return self.process.wait(PATIENCE)

    def wait_for_end_of(self, nodes):
        """Wait for some of its children. Once it is dead, nobody may reap them."""

        def has_ended(node):
            with contextlib.suppress(psutil.NoSuchProcess):
                return not node.is_running() or node.status() == psutil.STATUS_ZOMBIE
            return True

        wait_until(lambda: all(map(has_ended, nodes)), 'its nodes to end')

    def kill(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            for process in [*self.process.children(recursive=True), self.process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait(PATIENCE)


class Client:
    """A node in the test's process, on a launch's domain."""

    def __init__(self, domain):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor

        self._context = rclpy.Context()
        self._context.init(domain_id=domain)
        self.node = rclpy.create_node('test', context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients = {}

    def collect(self, message_type, topic, qos=None):
        """Return a list that fills with a topic's messages while `until` or `call` waits."""
        from sheepdog_ros.runtime.qos import LOGGED

        messages = []
        self.node.create_subscription(message_type, topic, messages.append, qos or LOGGED)
        return messages

    def until(self, condition, what='the condition'):
        return wait_until(condition, what, lambda: self._executor.spin_once(timeout_sec=0.05))

    def until_silent(self, messages):
        """Wait until a list from `collect` has not grown for a second in which we listened."""
        quiet_turns = 0
        while quiet_turns < 20:
            count, began = len(messages), time.monotonic()
            self._executor.spin_once(timeout_sec=0.05)
            waited = time.monotonic() - began > 0.04
            quiet_turns = quiet_turns + waited if len(messages) == count else 0

    def insist(self, service_type, name, /, **fields):
        """Call until it agrees, since a busy computer can make a robot unfit for a moment."""

        def agreement():
            reply = self.call(service_type, name, **fields)
            return reply.success and reply

        return self.until(agreement, f'{name} to agree')

    def call(self, service_type, name, /, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_type, name)
            self.until(self._clients[name].service_is_ready, name)
            # A plain server drops the answer if it has not discovered the client by then.
            time.sleep(0.2)
        client = self._clients[name]
        self.until(client.service_is_ready, name)
        future = client.call_async(service_type.Request(**fields))
        self.until(future.done, name)
        return future.result()

    def close(self):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()


@pytest.fixture(scope='session')
def sheepdog():
    """Run a command to its end: `sheepdog('trial', 'paper')`."""

    def run(*words, **options):
        command = [*SHEEPDOG, *map(str, words)]
        return subprocess.run(
            command, capture_output=True, text=True, timeout=PATIENCE, check=False, **options
        )

    return run


@pytest.fixture
def start(tmp_path):
    """Start a command, which is killed with its children at the end of the test."""
    started = []

    def start(*words, program=SHEEPDOG, inside=(), **options):
        log = tmp_path / f'output-{len(started)}.log'
        started.append(Running([*inside, *program, *map(str, words)], log, **options))
        return started[-1]

    yield start
    for running in started:
        running.kill()


@pytest.fixture
def namespaces():
    """Two hosts: the names of network namespaces that a `cable` joins."""

    def ip(command):
        subprocess.run(['ip', *command.split()], check=True, timeout=30)

    if not (os.environ.get('CI') or (os.geteuid() == 0 and shutil.which('nft'))):
        pytest.skip('needs root, iproute2 and nftables')
    names = [f'sheepdog-{os.getpid()}-{side}' for side in 'ab']
    made = []
    try:
        for name in names:
            ip(f'netns add {name}')
            made.append(name)
        ip(f'-n {names[0]} link add cable type veth peer name cable netns {names[1]}')
        for number, name in enumerate(names, 1):
            ip(f'-n {name} address add 192.0.2.{number}/24 dev cable')
            ip(f'-n {name} link set cable up')
            ip(f'-n {name} link set lo up')
            ip(f'-n {name} route add 224.0.0.0/4 dev cable')
        yield names
    finally:
        for name in made:
            ip(f'netns delete {name}')


@pytest.fixture
def join(monkeypatch):
    """Join a domain on loopback: `join(running.domain)` gives a `Client`."""
    from sheepdog_bringup.ros_env.network import Network

    clients = []

    def join(domain):
        for name, value in Network(domain).variables().items():
            if value is None:
                monkeypatch.delenv(name, raising=False)
            else:
                monkeypatch.setenv(name, value)
        clients.append(Client(domain))
        return clients[-1]

    yield join
    for client in clients:
        client.close()


@pytest.fixture(scope='session')
def results():
    """Return a summary, given as a dict or a JSON file, without its wall-clock speed."""

    def results(summary):
        summary = summary if isinstance(summary, dict) else json.loads(summary.read_text())
        return {key: value for key, value in summary.items() if key != 'steps_per_second'}

    return results


@pytest.fixture(scope='module')
def browser():
    from playwright.sync_api import expect

    from headless_view import CHROMIUM, PATIENCE, chromium

    if not (CHROMIUM or os.environ.get('CI')):
        pytest.skip('chromium is not on PATH')
    expect.set_options(timeout=PATIENCE * 1000)
    with chromium() as running:
        yield running
