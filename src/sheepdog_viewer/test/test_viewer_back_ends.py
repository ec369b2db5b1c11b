"""The page in real Chromium, on a replay and on emulated robots."""

import json
import re

from headless_view import PHONE, opened, send_command, served, until
from sheepdog_bringup.cli import main
from sheepdog_core.loading import load_scenario
from sheepdog_lab.trials.simulation import Simulation

PLUGIN = """
from dog_agent.center import Center

open(__file__ + '.ran', 'w').close()

class Mine(Center):
    section = 'center'
"""


def test_a_replay_is_scrubbed_and_runs_no_file_that_its_bag_names(browser, tmp_path):
    bag, plugin, trace = tmp_path / '<b>run', tmp_path / 'mine.py', tmp_path / 'mine.py.ran'
    plugin.write_text(PLUGIN)
    changes = {'sheep.count': 4, 'steps': 200, 'dog.strategy': str(plugin)}
    assignments = ' '.join(f'{key}={json.dumps(value)}' for key, value in changes.items())
    assert main(['launch', 'rate:=0', 'view:=false', f'record:={bag}', f'set:={assignments}']) == 0
    simulation, truth = Simulation(load_scenario('paper', changes)), []
    for _ in range(201):
        truth.append(simulation.herd.bodies['x'].tolist())
        simulation.step()
    trace.unlink()

    with served('replay', bag, '--paused') as replay, opened(browser, replay.url) as page:
        until(page, 'model.timeline')
        assert 'replay of <b>run' in page.inner_text('#headline')
        assert not page.is_visible('#reset')
        assert not page.is_visible('text=Tune')
        box = page.locator('#timeline').bounding_box()
        page.mouse.move(box['x'] + box['width'] / 2, middle := box['y'] + box['height'] / 2)
        page.mouse.down()
        for share in (0.9, 0.25):
            page.mouse.move(box['x'] + box['width'] * share, middle, steps=3)
            until(page, f'model.state.step === {200 * share}')
            assert page.evaluate('[...model.state.x]') == truth[round(200 * share)]
        page.mouse.up()
        page.click('#as-dog')
        page.click('#step')
        until(page, 'model.state.step === 51 && model.agentView?.seen.length')
        page.click('#pause')
        until(page, 'model.state.step > 55')
    assert not trace.exists()


def test_the_page_stops_robots_and_cannot_start_them(browser):
    words = ('scenario:=robots', 'backend:=emulated', 'arm:=true', 'hold:=true')
    with served('launch', *words) as launch, opened(browser, launch.url, **PHONE) as page:
        until(page, "model.fleet?.state === 'armed'")
        assert re.search(r'dog_0\s+(up|\d+%)\s+\d\.\d\d V', page.inner_text('#fleet'))
        assert page.is_visible('#estimated') == page.evaluate('model.state.estimated')
        assert page.locator('[data-command]:visible').count() == 0
        stop = page.locator('#stop').bounding_box()
        assert stop['y'] + stop['height'] <= PHONE['viewport']['height'], (
            'in reach without scrolling'
        )
        page.tap('#stop')
        until(page, "model.fleet.state === 'stopped' && !model.fleet.robots.some((r) => r.armed)")
        assert page.inner_text('#fleet-state').lower().startswith('stopped')

        for name, fields in [
            ('arm', {}),
            ('clear', {}),
            ('pause', {'paused': False}),
            ('reset', {'seed': 1}),
            ('goal', {'x': 0, 'y': 0}),
            ('change', {'changes': {'dog.strategy': 'manual'}}),
        ]:
            assert send_command(page, name, **fields) is None
            assert page.inner_text('#toast') == f"'{name}' is not offered by this launch"
