import json

import pytest

from sheepdog_bringup.cli import main
from sheepdog_core.loading import load_scenario
from sheepdog_lab.trials.trial import run_trial


@pytest.mark.processes
def test_a_flock_beside_single_nodes_gives_the_trial_to_the_last_bit(results, tmp_path):
    keys = {'steps': 40, 'sheep.own_nodes': 3, 'sheep.decide_every': 2, 'dog.count': 2}
    keys['dog.positions'] = [[26, 150], [90, 214]]
    assignments = ' '.join(f'{key}={json.dumps(value)}' for key, value in keys.items())
    expected = run_trial(load_scenario('pasture', keys))
    summary = tmp_path / 'summary.json'
    words = ('scenario:=pasture', 'rate:=0', 'view:=false', f'summary:={summary}')
    assert main(['launch', *words, f'set:={assignments}']) == 0
    assert results(summary) == results(expected)
