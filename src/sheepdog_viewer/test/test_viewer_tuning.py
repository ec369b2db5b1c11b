"""Changing a run from the page in real Chromium, against one launch in an arena."""

import json
import re
import shlex

import pytest
from playwright.sync_api import expect
from viewer_user import colour_at, drag, enter, is_on_screen, on_screen, rewind, start_game

from headless_view import LAPTOP, PHONE, opened, send_command, served, until
from sheepdog_bringup.plan.arguments import parse_arguments, split_words
from sheepdog_core.loading import parse_overrides

pytestmark = pytest.mark.processes

SHEEP = 6
GOAL = (125, 40)
PLUGIN = '''
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sheepdog import Behaviour, setting


@dataclass(frozen=True)
class Parameters:
    slowness: float = setting(100.0, 'Steps for each metre', minimum=0)


class Plodder(Behaviour):
    """Walks ahead."""

    section = 'plodder'
    Parameters = Parameters

    def decide(self, percepts, memory, parameters):
        while Path(__file__).with_name('compiling').exists():
            time.sleep(0.05)
        return np.full((len(memory), 2), (1 / parameters.slowness, 0.0))

    def forces(self, percepts, memory, parameters):
        return {'ahead': self.decide(percepts, memory, parameters)}
'''


@pytest.fixture(scope='module')
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp('pen')


@pytest.fixture(scope='module')
def launch(folder):
    (folder / 'plodder.py').write_text(PLUGIN)
    scenario = {
        'extends': 'pen',
        'sheep': {'count': SHEEP},
        'dog': {'strategy': 'plodder.py', 'positions': [[4, 40], [4, 42], [4, 44]]},
        'arena': {'ground': {'hills': {'height': 1}}},
    }
    (folder / 'pen.yaml').write_text(json.dumps(scenario))
    with served('launch', f'scenario:={folder / "pen.yaml"}', 'hold:=true') as running:
        yield running
        assert running.process.poll() is None, running.log.read_text()
        assert 'Traceback' not in running.log.read_text()


@pytest.fixture(scope='module')
def tab(browser, launch):
    with opened(browser, launch.url, **LAPTOP, permissions=['clipboard-read']) as page:
        yield page


@pytest.fixture
def page(tab):
    return rewind(tab)


@pytest.mark.parametrize(
    ('place', 'refusal'), [((74, 40), 'on an obstacle'), ((125, -3), 'outside the fence')]
)
def test_a_goal_that_no_sheep_could_reach_is_refused_and_never_moves(page, place, refusal):
    page.evaluate("""() => {
      window.goals = new Set([model.state.goal.join()]);
      model.on('state', () => goals.add(model.state.goal.join()));
    }""")
    drag(page, *(on_screen(page, *each) for each in (GOAL, (100, 20), place)))
    expect(page.locator('#toast')).to_have_text(f'The goal cannot be {refusal}.')
    until(page, '!model.draggedGoal')
    assert page.evaluate('[...goals]') == [f'{GOAL[0]},{GOAL[1]}']


@pytest.mark.parametrize(
    ('key', 'typed', 'refusal'),
    [
        ('radius', '3.5', 'Radius was not changed: no run could start: '),
        ('radius', '50', 'Radius was not changed: arena.boundary: is narrower than one body'),
        ('perception.range', '2-0', 'Range was not changed: “2-0” is not a number like 20'),
        ('steps', '1,5', 'Steps was not changed: “1,5” is not a number like 20'),
        ('steps', '1.5', 'Steps was not changed: expected a whole number, found 1.5.'),
    ],
)
def test_a_refusal_names_the_field_and_is_on_a_phones_screen(tab, key, typed, refusal):
    page = tab
    before = page.input_value(f'[id="setting-{key}"]')
    page.set_viewport_size(PHONE['viewport'])
    try:
        box = enter(page, key, typed)
        expect(page.locator('#toast')).to_contain_text(refusal)
        assert page.evaluate('scrollY') > 500
        assert is_on_screen(page, '#toast')
        expect(box).to_have_value(before)
    finally:
        page.set_viewport_size(LAPTOP['viewport'])


def test_a_rule_that_fails_after_a_change_halts_the_run_but_not_the_launch(page):
    enter(page, 'dog.plodder.slowness', '0')
    page.get_by_label('Undo: Slowness was 100').wait_for()
    page.click('#pause')
    expect(page.locator('#phase')).to_have_text('halted')
    expect(page.locator('#sentence')).to_contain_text('a velocity that is not finite')
    page.get_by_label('Undo: Slowness was 100').click()
    expect(page.locator('#changes')).to_be_hidden()
    page.get_by_label('Run again').click()
    until(page, "model.status.phase === 'running' && model.state.step > 10")


@pytest.mark.parametrize('picked', [None, SHEEP], ids=['in the agent', 'in the viewer too'])
def test_while_a_new_dog_compiles_the_page_does_not_say_running(page, folder, picked):
    plodder = page.evaluate('model.scene.strategy')
    assert send_command(page, 'change', changes={'dog.strategy': 'manual'})
    page.evaluate('(picked) => model.update({ picked })', picked)
    page.click('#pause')
    until(page, 'model.state.step > 2')
    (folder / 'compiling').touch()
    try:
        assert send_command(page, 'change', changes={'dog.strategy': plodder})
        expect(page.locator('#phase')).to_have_text('waiting')
        expect(page.locator('#sentence')).to_contain_text(re.compile('compil|load'))
    finally:
        (folder / 'compiling').unlink()
    expect(page.locator('#phase')).to_have_text('running')


def test_changes_are_marked_copied_and_undone(page):
    enter(page, 'perception.range', '')
    enter(page, 'goal.tolerance', '1e-7')
    page.select_option('[id="setting-dog.strategy"]', 'manual')
    assert send_command(page, 'goal', x=100, y=20.5)
    assert send_command(page, 'reset', seed=3)
    expect(page.locator('#arguments')).to_contain_text('seed:=3')
    expect(page.locator('.changed label')).to_have_text(['Dog strategy', 'Tolerance', 'Range'])
    page.click('#copy')
    expect(page.locator('#copy')).to_have_text('Copied')
    words = shlex.split(page.evaluate('navigator.clipboard.readText()'))
    copied = parse_arguments(split_words(words))
    assert copied.seed == 3
    assert parse_overrides(copied.assignments) == {
        'perception.range': None,
        'goal.tolerance': 1e-7,
        'dog.strategy': 'manual',
        'goal.position': [100, 20.5],
    }
    page.click('summary:text-is("Perception")')
    page.get_by_label('Undo: Range was 10').click()
    expect(page.locator('[id="setting-perception.range"]')).to_have_value('10')
    expect(page.locator('.changed')).to_have_count(2)
    page.click('#undo-all')
    expect(page.locator('#arguments')).to_have_text('seed:=3')
    assert page.locator('.changed').count() == 0
    expect(page.locator('#headline')).to_contain_text('(plodder.py)')


def test_the_legend_and_the_form_explain_all_that_they_show(page):
    assert page.locator('#legend li').all_inner_texts() == [
        *('sheep', 'dog', 'goal', 'tolerance', 'goal area', "herd's centre"),
        *('obstacle', 'fence', 'low to high ground'),
    ]
    descriptions = page.locator('.field small').all_text_contents()
    assert len(descriptions) == len(page.evaluate('model.scene.settings'))
    assert all(descriptions)
    assert 'Walks ahead' in descriptions


def test_a_goal_area_of_two_corners_is_shaded_while_the_flag_stands_in_it(page):
    corners = [(114, 28), (114, 52), (136, 28), (136, 52)]
    shaded = [colour_at(page, *corner) for corner in corners]
    assert send_command(page, 'goal', x=90, y=10)
    until(page, 'model.state.goal[0] === 90')
    assert all(colour_at(page, *c) != colour for c, colour in zip(corners, shaded, strict=True))


def test_idle_dogs_let_the_player_through(page):
    start_game(page)
    page.keyboard.down('ArrowUp')
    until(page, f'model.state.y[{SHEEP}] > 45 || model.state.step > 40')
    page.keyboard.up('ArrowUp')
    player, *idle = page.evaluate(f'[...model.state.y.slice({SHEEP})]')
    assert player > 45 > max(idle)
