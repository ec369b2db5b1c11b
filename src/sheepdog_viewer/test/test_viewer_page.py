"""The page in real Chromium, against one real launch."""

import http.client
import json
import math
import signal
import socket
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect
from std_msgs.msg import Empty
from viewer_user import advance, colour_at, drag, enter, on_screen, rewind, start_game, too_small

from headless_view import PATIENCE, PHONE, load, opened, send_command, served, until
from sheepdog_core.loading import load_scenario
from sheepdog_lab.trials.trial import run_trial
from sheepdog_msgs.msg import Event, HerdState
from sheepdog_ros.graph import topics

pytestmark = pytest.mark.processes

DOG = 4  # its index, after those of the sheep
MARKUP = '<img src=x onerror=alert(1)>'
# The dog, a sheep, another sheep and the goal stand in a row, and two sheep stand aside.
SCENARIO = {
    'extends': 'paper',
    'steps': 100_000,
    'tags': {'title': MARKUP},
    'sheep': {'positions': [[0, 0], [0, 100], [150, 50], [-150, 50]]},
    'dog': {'positions': [[0, -400]]},
    'goal': {'position': [0, 400]},
}
UNIT = 0.05 / 30


@pytest.fixture(scope='module')
def scenario_file(tmp_path_factory):
    path = tmp_path_factory.mktemp('view') / 'row.yaml'
    path.write_text(json.dumps(SCENARIO))
    return path


@pytest.fixture(scope='module')
def launch(scenario_file):
    """Its wanted port is taken, which must not matter."""
    with socket.create_server(('127.0.0.1', 0)) as taken:
        port = taken.getsockname()[1]
        with served('launch', f'scenario:={scenario_file}', 'hold:=true', port=port) as running:
            assert f'port {port} is not free' in running.log.read_text()
            yield running
            assert 'Traceback' not in running.log.read_text()


@pytest.fixture(scope='module')
def tab(browser, launch):
    with opened(browser, launch.url) as page:
        yield page


@pytest.fixture
def page(tab):
    return rewind(tab)


@pytest.fixture
def graph(join, launch):
    return join(launch.domain)


def test_the_herd_is_drawn_moves_pauses_and_steps(page, graph):
    assert colour_at(page, 150, 45) == '#009e73'
    page.click('#pause')
    until(page, "model.state.step > 20 && model.status.phase === 'running'")
    assert page.evaluate(f'model.state.y[{DOG}]') != pytest.approx(-400 * UNIT)
    page.click('#pause')
    until(page, "model.status.phase === 'paused'")
    states = graph.collect(HerdState, topics.STATE)
    page.click('#step')
    events = graph.collect(Event, topics.EVENTS)
    run = page.evaluate('model.state.run')
    stepped = graph.until(lambda: [e for e in events if (e.run, e.kind) == (run, Event.STEP)])[0]
    until(page, f'model.state.step === {stepped.step}')
    graph.until(lambda: states and (states[-1].run, states[-1].step) == (run, stepped.step))
    assert page.evaluate('[...model.state.x]') == list(states[-1].x)
    expect(page.locator('#step-count')).to_have_text(f'{stepped.step} / 100,000')


def test_dragging_the_goal_and_tuning_become_recorded_events(page, graph):
    events = graph.collect(Event, topics.EVENTS)
    drag(page, *(on_screen(page, *place) for place in ((0, 400), (150, 300), (300, 200))))
    until(page, '!model.draggedGoal && model.state.goal[0] > 0.49')
    page.click('text=Tune')
    slider = page.locator('.field:has([id="setting-sheep.zones.alignment_radius"]) [type=range]')
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    drag(page, *((box['x'] + box['width'] * x, box['y'] + 8) for x in (0.4, 0.6, 0.8)))
    page.select_option('[id="setting-dog.strategy"]', 'center')
    until(page, "model.scene.strategy === 'center'")  # which builds the form anew
    page.uncheck('[id="setting-perception.occlusion"]')
    page.fill('[id="setting-sheep.zones.cohesion_radius"]', '6000')
    page.keyboard.press('Enter')
    until(page, 'model.scene.changes.length === 5')  # or the reset could overtake one
    page.select_option('#rate', '8')
    page.fill('#seed', '7')
    page.keyboard.press('Enter')
    until(page, 'model.scene.seed === 7 && model.status.rate === 8')
    graph.until(lambda: events and (events[-1].kind, events[-1].detail) == (Event.RESET, '7'))
    made = [
        change
        for event in events
        if (event.run, event.kind) == (events[-1].run - 1, Event.CHANGE)
        for change in json.loads(event.detail).items()
    ]
    changes = dict(made)
    assert len(made) == len(changes) == 5, 'one drag is one change'
    assert changes['goal.position'] == pytest.approx([300, 200], abs=3)
    assert changes['goal.position'] == [round(value, 1) for value in changes['goal.position']]
    assert changes['dog.strategy'] == 'center'
    assert changes['perception.occlusion'] is False
    assert changes['sheep.zones.cohesion_radius'] == 6000


def test_a_refused_gain_is_explained_and_put_back(page):
    field = enter(page, 'sheep.zones.separation_radius', '9999')
    assert 'the zones are out of order' in page.locator('#toast:visible').inner_text()
    expect(field).to_have_value('70')
    run = page.evaluate('model.status.run')
    page.evaluate("model.on('status', () => (window.toastShown = !toast.hidden))")
    assert send_command(page, 'reset', seed=0)
    until(page, f'model.status.run > {run}')
    assert not page.evaluate('toastShown'), 'a refusal belongs to its run'


def test_through_the_dogs_eyes(page):
    lit = colour_at(page, 5, 230)
    page.mouse.click(*on_screen(page, 0, -400))
    until(page, 'model.agentView && !model.agentView.computed')
    assert page.evaluate('model.agentView.seen') == [0, 2, 3]
    expect(page.locator('#sees')).to_have_text('Sees 3 of 4 sheep')
    expect(page.locator('#goal-sight')).to_have_text('The goal is hidden.')
    assert {'hidden', 'blind zone'} < set(page.locator('#legend li').all_inner_texts())
    forces = ['attraction', '30.0', 'repulsion', '12.8', 'goal', '0.0']
    expect(page.locator('#forces span')).to_have_text(forces)  # from a topic of their own
    assert colour_at(page, 5, 230) < lit, 'behind the sheep lies a blind zone'
    assert colour_at(page, 90, 230) == lit
    page.check('#seen-only')
    assert colour_at(page, 10, 95) == colour_at(page, 10, 230), 'the hidden sheep is not drawn'
    page.select_option('#agent', '0')
    until(page, 'model.agentView?.body === 0')
    assert page.inner_text('#zones').split()[1::2] == ['70', '490', '5,000']


def test_a_narrow_view_shades_what_lies_outside_it(page):
    page.click('#as-dog')
    until(page, 'model.agentView')
    heading = page.evaluate(f'model.state.heading[{DOG}]')
    angles = heading + 0.2, heading - 0.6
    places = [(200 * math.cos(angle), 200 * math.sin(angle) - 400) for angle in angles]
    within, beside = (colour_at(page, *place) for place in places)
    assert send_command(page, 'change', changes={'perception.field_of_view': 40})
    expect(page.locator('#senses')).to_contain_text('40°')
    assert colour_at(page, *places[0]) == within
    assert colour_at(page, *places[1]) < beside


def test_the_way_to_success_shows_and_its_step_stays_when_the_goal_moves(page):
    expect(page.locator('#arrival')).to_have_text('not yet')
    rule = {'goal.success.share': 0.75, 'goal.success.hold': 5, 'goal.tolerance': 2000}
    assert send_command(page, 'change', changes=rule)
    advance(page, 3)
    expect(page.locator('#inside')).to_have_text('4 / 4')
    expect(page.locator('#arrival')).to_have_text('held 3 / 5')
    expect(page.locator('#inside-name')).to_have_text('inside, 3 needed')
    expect(page.locator('#sentence')).to_contain_text('must stay there for 2 more steps.')
    advance(page, 2)
    expect(page.locator('#arrival')).to_have_text('step 1')
    expect(page.locator('#sentence')).to_contain_text('the herd arrived at step 1.')

    assert send_command(page, 'goal', x=0, y=9000)
    advance(page, 2)
    expect(page.locator('#arrival')).to_have_text('step 1')
    expect(page.locator('#sentence')).to_contain_text('the herd arrived at step 1 but is now')
    assert send_command(page, 'change', changes={'goal.tolerance': 20_000})
    advance(page, 5)
    expect(page.locator('#arrival')).to_have_text('step 1')


def test_distance_and_sight_follow_a_change_while_paused(page):
    sentence = page.locator('#sentence')
    page.click('#as-dog')
    expect(sentence).to_have_text(
        'The dog cannot see the goal, and the herd is 350 units from the goal.'
    )
    assert send_command(page, 'goal', x=600, y=50)
    expect(sentence).to_have_text('The dog sees the goal, and the herd is 600 units from the goal.')
    expect(page.locator('#distance')).to_have_text('600')
    expect(page.locator('#goal-sight')).to_have_text('The goal is in sight.')
    assert send_command(page, 'change', changes={'perception.occlusion': False})
    expect(page.locator('#sees')).to_have_text('Sees 4 of 4 sheep')
    assert page.evaluate('model.state.step') == 0


def test_the_substitute_sheep_is_blue_from_the_step_that_hides_the_goal(page):
    assert send_command(page, 'goal', x=60, y=400)
    advance(page, 2)
    assert send_command(page, 'goal', x=0, y=400)
    advance(page, 1)
    expect(page.locator('#sentence')).to_contain_text('uses sheep_2 in place of the hidden goal')
    x, y = page.evaluate('[model.state.x[2], model.state.y[2]]')
    assert colour_at(page, x / UNIT, y / UNIT) == '#0072b2'


def test_a_run_that_is_cut_short_ends_and_runs_again_with_the_typed_seed(page):
    advance(page, 9)
    enter(page, 'steps', '6')
    expect(page.locator('#phase')).to_have_text('finished')
    expect(page.locator('#step-count')).to_have_text('9')  # the phase may come before the scene
    page.fill('#seed', '2-0')
    page.get_by_label('Run again').click()
    expect(page.locator('#toast')).to_contain_text('The seed must be a whole number')
    page.fill('#seed', '42')
    page.get_by_label('Run again').click()
    expect(page.locator('#step-count')).to_have_text('6 / 6')
    expect(page.locator('#headline')).to_contain_text('seed 42')


def test_a_live_run_is_scrubbed_back(page):
    advance(page, 5)
    then = page.evaluate('[...model.state.y]')
    assert send_command(page, 'goal', x=600, y=600)
    assert send_command(page, 'change', changes={'steps': 1000})
    advance(page, 15)
    box = page.locator('#timeline').bounding_box()
    page.mouse.click(box['x'] + box['width'] / 100, box['y'] + 10)
    expect(page.locator('#phase')).to_have_text('looking back')
    for step in range(page.evaluate('model.state.step') - 1, 3, -1):
        page.keyboard.press(',')
        until(page, f'model.state.step === {step}')
    page.keyboard.press('.')
    expect(page.locator('#sentence')).to_contain_text('At step 5, ')
    assert page.evaluate('[...model.state.y]') == then
    assert page.evaluate('model.state.goal') == [0, 400 * UNIT]
    page.click('text=Back to now')
    expect(page.locator('#step-count')).to_have_text('20 / 1,000')
    expect(page.locator('#phase')).to_have_text('paused')


def test_back_to_now_resumes_the_run_that_the_look_paused(page):
    page.click('#pause')
    until(page, "model.state.step > 5 && model.status.phase === 'running'")
    page.keyboard.press(',')
    until(page, "model.state.source === 'past' && model.status.phase === 'paused'")
    page.click('text=Back to now')
    expect(page.locator('#phase')).to_have_text('running')


def test_no_label_of_an_arrow_is_cut_off(page):
    page.click('#as-dog')
    until(page, 'model.agentView?.forces.attraction')
    labels = page.evaluate("""() => {
      const [context, { camera }] = [document.getElementById('stage').getContext('2d'), stage];
      const [labels, body] = [[], model.agentView.body];
      context.fillText = (text, x, y) => {
        const { actualBoundingBoxLeft: left, actualBoundingBoxRight: right } =
          context.measureText(text);
        const whole = x - left >= 0 && x + right <= camera.width && y > 6 && y < camera.height - 6;
        if (text in model.agentView.forces) labels.push(whole);
      };
      model.follow = 'free';
      for (const corner of [[9, 9], [camera.width - 9, camera.height - 9]]) {
        const [x, y] = [camera.screenX(stage.poses.x[body]), camera.screenY(stage.poses.y[body])];
        camera.pan(corner[0] - x, corner[1] - y);
        stage.draw(performance.now());
      }
      model.follow = 'all';
      delete context.fillText;
      return labels;
    }""")
    assert labels == [True] * 4


def test_be_the_dog(page, scenario_file):
    start_game(page)
    until(page, 'model.game.baseline')
    trial = run_trial(load_scenario(scenario_file, {'steps': 3000}))
    expect(page.locator('#baseline-time')).to_have_text(f'{trial["arrival_step"] / 10:.1f} s')
    page.click('#pause')
    expect(page.locator('#toast')).to_have_text("The game starts with the dog's first move.")
    assert (page.inner_text('#own-time'), page.evaluate('model.state.step')) == ('0.0 s', 0)

    page.focus('#rate')
    page.keyboard.down('ArrowRight')
    until(page, f'model.state.x[{DOG}] > {50 * UNIT}')
    page.keyboard.up('ArrowRight')
    assert page.evaluate(f'model.state.y[{DOG}]') == pytest.approx(-400 * UNIT)
    assert (page.input_value('#rate'), page.evaluate('model.status.rate')) == ('1', 1)
    page.mouse.click(*on_screen(page, -100, -300))
    x, y = page.evaluate('model.game.target')
    assert (x, y) == pytest.approx((-100 * UNIT, -300 * UNIT), abs=100 * UNIT)
    until(page, f'Math.hypot(model.state.x[{DOG}] - {x}, model.state.y[{DOG}] - {y}) < 1e-9')

    assert send_command(page, 'change', changes={'goal.tolerance': 1e5})
    until(page, 'model.game.outcome')
    assert page.inner_text('#verdict') == (
        'This round does not count: tolerance changed while you played.'
    )
    page.click('#start')
    until(page, 'model.game.baseline && !model.game.outcome')
    page.keyboard.press('ArrowUp')
    expect(page.locator('#verdict')).to_have_text('It is a draw.')
    page.click('#leave')
    until(page, "model.scene.strategy === 'substitute_goal' && model.status.rate === 4")


def test_a_reload_ends_the_game_and_keeps_the_theme_and_the_tab(page, launch):
    page.click('#theme')
    start_game(page)
    expect(page.locator('#headline')).to_contain_text('(manual)')
    load(page, launch.url)
    until(page, "model.scene.strategy === 'substitute_goal' && model.status.rate === 4")
    assert page.get_attribute('html', 'data-theme') == 'dark'
    assert page.is_visible('#game')
    page.click('#theme')


def test_a_phone_shows_it_all_and_steers_by_touch(browser, launch):
    with opened(browser, launch.url, **PHONE) as page:
        rewind(page)
        assert page.evaluate('document.documentElement.scrollWidth') == PHONE['viewport']['width']
        assert send_command(page, 'change', changes={'goal.tolerance': 77})
        page.click('#as-dog')
        until(page, 'model.agentView && model.scene.changes.length')
        for name in ('See', 'Tune', 'Play'):
            page.click(f'[role=tab]:text("{name}")')
            assert too_small(page) == []
        start_game(page)
        page.touchscreen.tap(*on_screen(page, 200, -300))
        until(page, f'model.state.x[{DOG}] > {100 * UNIT}')


def test_an_open_tab_says_that_somebody_is_watching(page, graph):
    words = graph.collect(Empty, topics.WATCHING, 1)
    assert graph.until(lambda: words)


def test_no_line_is_drawn_through_what_is_unknown(page):
    strokes = page.evaluate("""async () => {
      const { lineThrough } = await import('./static/draw/pen.js');
      const calls = [];
      const context = { moveTo: (x) => calls.push(`M${x}`), lineTo: (x) => calls.push(`L${x}`) };
      lineThrough(context, [NaN, 1, 2, NaN, 4, 5].map((x) => [x, 0]));
      return calls.join(' ');
    }""")
    assert strokes == 'M1 L2 M4 L5'


def test_names_show_as_text(page):
    expect(page.locator('#headline')).to_contain_text(f'title: {MARKUP}')
    assert page.locator('#headline *').count() == 0


def test_the_page_can_name_no_file(page, tmp_path):
    plugin, trace = tmp_path / 'dog.py', tmp_path / 'ran'
    plugin.write_text(f'open({str(trace)!r}, "w").close()')
    assert send_command(page, 'change', changes={'dog.strategy': str(plugin)}) is None
    assert send_command(page, 'change', changes={'dog': {'strategy': str(plugin)}}) is None
    assert send_command(page, 'baseline', strategy=str(plugin)) is None
    assert not trace.exists()


def test_bad_commands_are_refused_one_by_one(page):
    bad = [('arm', {}), ('rate', {'rate': 'fast'}), ('reset', {'seed': -1}), ('goal', {'x': 1})]
    bad += [('change', {'changes': []}), ('pick', {'body': 'dog'}), ('seek', {'step': 1})]
    for name, fields in bad:
        assert send_command(page, name, **fields) is None, name
    assert send_command(page, 'step')


def request(launch, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(launch.url).netloc, timeout=PATIENCE)
    connection.request('GET', path, headers={k.replace('_', '-'): v for k, v in headers.items()})
    return connection, connection.getresponse()


UPGRADE = {
    'Connection': 'Upgrade',
    'Upgrade': 'websocket',
    'Sec_WebSocket_Version': '13',
    'Sec_WebSocket_Key': 'MDEyMzQ1Njc4OWFiY2RlZg==',
}


def test_it_listens_on_loopback_and_only_to_its_own_page(launch):
    sockets = (c for c in psutil.net_connections('tcp') if c.pid == launch.viewer.pid)
    listening = {c.laddr.ip for c in sockets if c.status == 'LISTEN'}
    assert listening == {'127.0.0.1'}
    own = launch.url.rstrip('/')
    for path, headers, status in [
        ('/', {}, 200),
        ('/', {'Host': 'elsewhere.invalid'}, 403),
        ('/socket', {**UPGRADE, 'Origin': own}, 101),
        ('/socket', {**UPGRADE, 'Origin': 'http://elsewhere.invalid'}, 403),
        ('/socket', UPGRADE, 403),
    ]:
        connection, response = request(launch, path, **headers)
        connection.close()
        assert response.status == status, headers


def test_neither_a_stuck_tab_nor_a_frozen_viewer_holds_up_the_run(page, launch, graph):
    connection, stuck = request(launch, '/socket', Origin=launch.url.rstrip('/'), **UPGRADE)
    assert send_command(page, 'rate', rate=0)
    assert send_command(page, 'pause', paused=False)
    until(page, 'model.state.step > 100')
    assert len(stuck.fp.peek(2**16)) < 100, 'it has asked for no frame, so it has been sent none'
    states = graph.collect(HerdState, topics.STATE)
    launch.viewer.send_signal(signal.SIGSTOP)
    try:
        expect(page.locator('#phase')).to_have_text('no connection')
        frozen_at = page.evaluate('model.state.step')
        graph.until(lambda: states and states[-1].step > frozen_at + 400)
    finally:
        launch.viewer.send_signal(signal.SIGCONT)
    until(page, f'model.state.step > {frozen_at + 400}')
    assert send_command(page, 'pause', paused=True)
    connection.close()


def test_a_tab_of_another_launch_says_so_and_claims_no_end(browser, launch):
    with opened(browser, launch.url) as page:
        page.evaluate("""async () => {
          const [{ Link }, { Model }] = await Promise.all(
            ['link', 'model'].map((name) => import(`/static/${name}.js`)),
          );
          window.WebSocket = class extends WebSocket {
            constructor(address) {
              super(`${address.origin}${address.pathname}?launch=earlier`);
            }
          };
          new Link((window.earlier = Object.assign(new Model(), { status: model.status })));
          Object.assign(window, await import('/static/frame/condition.js'));
        }""")
        until(page, "conditionOf(earlier).sentence.includes('Another launch')")
        assert page.evaluate('conditionOf(earlier).badge') == 'no connection'


def test_the_page_says_that_the_launch_has_ended_once_the_launch_says_so(page, launch):
    launch.process.terminate()
    until(page, '!model.connected')
    expect(page.locator('#sentence')).to_have_text('The launch has ended.')
