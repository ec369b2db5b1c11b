import os
import shutil
import subprocess
import sys

import pytest

from sheepdog_bringup.ros_env.network import Network
from sheepdog_core.files.shipped import data_directory

ONE_NODE = """
import argparse
from sheepdog_core.ros.process import run_process
run_process(argparse.ArgumentParser(), lambda process: process.node('probe'))
"""
# A network of its own, since a node without its profile multicasts.
ALONE = ['unshare', '--net', '--map-root-user', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh']


@pytest.mark.parametrize('reach', ['loopback', 'lan'])
def test_the_profiles_for_both_versions_say_the_same(reach):
    two, three = (data_directory('config') / f'dds/{reach}.fastdds{n}.xml' for n in (2, 3))
    assert two.read_text().replace('heartbeatPeriod', 'heartbeat_period') == three.read_text()


def node_with(environment):
    if not (os.environ.get('CI') or (shutil.which('ip') and not subprocess.call([*ALONE, 'true']))):
        pytest.skip('needs iproute2 and the right to make a network namespace')
    command = [*ALONE, sys.executable, '-c', ONE_NODE]
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=100, check=False
    )


@pytest.mark.parametrize('reach', ['loopback', 'lan'])
def test_the_middleware_reads_its_profile_without_complaint(reach):
    done = node_with(Network(40, reach).environment())
    assert (done.returncode, done.stdout + done.stderr) == (0, '')


def test_a_node_stops_if_its_profile_is_ignored(tmp_path):
    (broken := tmp_path / 'broken.xml').write_text('<profiles><unknown/>')
    environment = {
        name: str(broken) if name.endswith('PROFILES_FILE') else value
        for name, value in Network(40).environment().items()
    }
    done = node_with(environment)
    assert done.returncode == 1
    assert 'ignored the loopback profile' in done.stderr
