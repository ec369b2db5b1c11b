"""A herd across two hosts, which are network namespaces joined by a lossy cable."""

import os
import re
import shutil
import subprocess

import pytest

from sheepdog_core.loading import load_scenario
from sheepdog_lab.trials.trial import run_trial

LOSE_PACKETS = """
table inet loss {
    chain input {
        type filter hook input priority 0;
        iifname "cable" numgen random mod 100 < 5 counter drop
    }
}
"""


def ip(command, **options):
    words = ['ip', *command.split()]
    return subprocess.run(words, check=True, timeout=30, text=True, capture_output=True, **options)


@pytest.fixture
def hosts():
    if not (os.environ.get('CI') or (os.geteuid() == 0 and shutil.which('nft'))):
        pytest.skip('needs root, iproute2 and nftables')
    names = [f'sheepdog-{os.getpid()}-{side}' for side in ('world', 'agents')]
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
            ip(f'netns exec {name} nft -f -', input=LOSE_PACKETS)
        yield names
    finally:
        for name in made:
            ip(f'netns delete {name}')


def test_two_hosts_that_lose_packets_give_the_result_of_one(hosts, start, results, tmp_path):
    summary = tmp_path / 'summary.json'
    shared = ('launch', 'set:=sheep.count=8 steps=60', 'rate:=0', 'network:=lan', 'domain:=7')
    halves = [
        start(*shared, *own, inside=['ip', 'netns', 'exec', host])
        for host, own in zip(
            hosts, [('only:=world', f'summary:={summary}'), ('only:=agents',)], strict=True
        )
    ]
    assert [half.wait() for half in halves] == [0, 0], [half.output for half in halves]
    alone = run_trial(load_scenario('paper', {'sheep.count': 8, 'steps': 60}))
    assert results(summary) == results(alone)
    for host in hosts:
        dropped = re.search(r'packets (\d+)', ip(f'netns exec {host} nft list ruleset').stdout)
        assert int(dropped[1]) > 0
