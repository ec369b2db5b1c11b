"""Real launches are recorded, stopped in every way, analysed and replayed."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
from collections import defaultdict

import pytest
import yaml
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rclpy.duration import Duration
from rosbags.highlevel import AnyReader
from std_msgs.msg import String
from std_srvs.srv import SetBool

from sheepdog_bringup.cli import main
from sheepdog_lab.runs.loading import load, load_all
from sheepdog_msgs.msg import HerdState, RunStatus, Timeline
from sheepdog_msgs.srv import Change, Reset, Seek, Step
from sheepdog_ros.graph import topics
from sheepdog_ros.runtime.qos import WINDOW, latched

STEPS = 260
FLAT_OUT = ('launch', 'rate:=0', 'view:=false')
ENDLESS = ('launch', 'rate:=8', 'view:=false', 'set:=sheep.count=3 steps=1000000')
# It leaves a mark when it is imported.
PLUGIN = """
import pathlib
from dog_agent.substitute_goal import SubstituteGoal
pathlib.Path(__file__).with_name('imported').touch()
class Own(SubstituteGoal):
    pass
"""


@pytest.fixture(scope='module')
def bag(sheepdog, tmp_path_factory):
    folder = tmp_path_factory.mktemp('recorded')
    (folder / 'own.py').write_text(PLUGIN)
    changes = f'set:=sheep.count=8 steps={STEPS} tags.field=north dog.strategy=own.py'
    done = sheepdog(
        *FLAT_OUT, changes, 'seed:=4', 'record:=bag', 'summary:=summary.json', cwd=folder
    )
    assert done.returncode == 0, done.stderr
    (folder / 'imported').unlink()
    return folder / 'bag'


def command(capsys, *words):
    """Run a command in this process, and return its status and its two outputs."""
    return main(list(map(str, words))), *capsys.readouterr()


def states_of(join, running, step):
    client = join(running.domain)
    states = client.collect(HerdState, topics.STATE)
    client.until(lambda: states and states[-1].step >= step)
    return client, states


def test_analyze_gives_the_launchs_summary_without_ros_or_the_plugin(bag, tmp_path):
    without_ros = 'import sys; sys.modules.update(rclpy=None, sheepdog_msgs=None, std_msgs=None)'
    program = f'{without_ros}; from sheepdog_bringup.cli import main; raise SystemExit(main())'
    words = [
        sys.executable,
        '-c',
        program,
        'analyze',
        bag,
        '--json',
        '--tracks',
        tmp_path / 'a.csv',
    ]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert done.stdout == (bag.parent / 'summary.json').read_text()
    assert 'sheepdog:' not in done.stderr
    assert not (bag.parent / 'imported').exists()
    assert len((tmp_path / 'a.csv').read_text().splitlines()) == 1 + 10 * (STEPS + 1)


def test_two_readers_decode_every_message_and_none_is_missing(bag):
    stamps = defaultdict(list)
    with (bag / 'bag_0.mcap').open('rb') as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for _, channel, _, message in reader.iter_decoded_messages():
            stamp = getattr(message, 'clock', None) or getattr(message, 'header', None)
            stamp = getattr(stamp, 'stamp', stamp)
            stamps[channel.topic].append(stamp and stamp.sec * 10 + stamp.nanosec // 10**8)
    stepped = [
        name for name in stamps if re.search('percept|cmd_vel|dog_0/status|state|clock', name)
    ]
    assert len(stepped) == 2 * 9 + 3
    for name in stepped:
        assert stamps[name] == list(range(STEPS + 1)), name
    with AnyReader([bag]) as reader:
        decoded = [reader.deserialize(data, topic.msgtype) for topic, _, data in reader.messages()]
    assert len(decoded) == sum(map(len, stamps.values())) == metadata_of(bag)['message_count']


def metadata_of(bag):
    return yaml.safe_load((bag / 'metadata.yaml').read_text())['rosbag2_bagfile_information']


def test_the_bag_tells_how_to_repeat_it(bag):
    metadata, run = metadata_of(bag), load(bag)
    assert (metadata['version'], metadata['storage_identifier']) == (9, 'mcap')
    described = [each['topic_metadata'] for each in metadata['topics_with_message_count']]
    (state,) = (each for each in described if each['name'] == topics.STATE)
    assert state['offered_qos_profiles'][0]['durability'] == 'transient_local'
    assert state['type_description_hash'].startswith('RIHS01_')
    assert (run.scenario.seed, run.tags) == (4, {'field': 'north'})
    assert run.provenance['plugins']['dog']['version'].startswith('own.py sha256:')
    assert {'sheepdog', 'numba', 'numpy', 'python'} <= run.provenance['versions'].keys()


def test_an_existing_folder_is_refused(bag, capsys):
    before = {path: path.read_bytes() for path in bag.iterdir()}
    status, _, errors = command(capsys, *FLAT_OUT, f'record:={bag}')
    assert status == 2
    assert 'exists, and a bag never overwrites' in errors
    assert command(capsys, 'analyze', bag, '--tracks', bag / 'bag_0.mcap')[0] == 2
    assert {path: path.read_bytes() for path in bag.iterdir()} == before


def test_inputs_are_compared_side_by_side(bag, tmp_path, capsys):
    table = tmp_path / 'tracks.csv'
    assert command(capsys, 'analyze', bag, '--tracks', table)[0] == 0
    first, second = json.loads(command(capsys, 'analyze', bag, table, '--json')[1])
    assert (first['input'], second['input']) == (str(bag), str(table))
    assert second['guidance_distance'] == pytest.approx(first['guidance_distance'])
    assert re.search(
        r'^seed +4 +–$', command(capsys, 'analyze', bag.parent, table)[1], re.MULTILINE
    )


def test_after_ctrl_c_the_bag_is_whole_with_its_runs_and_interventions(start, join, tmp_path):
    running = start(*ENDLESS, f'record:={tmp_path / "bag"}')
    client, states = states_of(join, running, 20)
    note = client.node.create_publisher(String, topics.PROVENANCE, latched(1))
    note.publish(String(data='{"firmware": "1.2"}'))
    client.until(lambda: note.get_subscription_count() and note.wait_for_all_acked(Duration()))
    step = client.call(Change, topics.CHANGE, assignments=['goal.position=[9, 9]']).step
    client.until(lambda: states[-1].step > step)
    client.call(Reset, topics.RESET, seed=7)
    client.until(lambda: states[-1].run == 1 and states[-1].step > 3 * WINDOW)
    running.process.send_signal(signal.SIGINT)
    assert running.wait() == 130

    first, second = load_all(tmp_path / 'bag')
    assert second.notes == [f'the run stops at step {second.summary["steps"]} of 1000000']
    assert (second.summary['seed'], second.provenance['firmware']) == (7, '1.2')
    assert second.summary['steps'] > 2 * WINDOW  # the recorder may have been a window behind
    assert [event[:2] for event in first.events] == [(step, 'change')]
    goal = first.tracks.goal[:, 0] / first.scenario.units.length
    assert goal[step - 1 : step + 1] == pytest.approx([-400, 9])


def test_killing_everything_loses_under_two_seconds(start, join, tmp_path):
    running = start(*ENDLESS, f'record:={tmp_path / "bag"}')
    client, states = states_of(join, running, 50)
    running.child('recorder_node').suspend()  # so that the world gets as far ahead as it may
    client.until_silent(states)
    running.kill()
    run = load(tmp_path / 'bag')
    assert 0 <= states[-1].step - run.summary['steps'] <= WINDOW < 20
    assert run.notes[-1] == f'recovered the run up to step {run.summary["steps"]} of 1000000'


def test_a_full_disk_fails_the_launch_and_leaves_a_readable_bag(start, join, tmp_path):
    running = start(*ENDLESS, f'record:={tmp_path / "bag"}')
    client, states = states_of(join, running, 20)
    reached = states[-1].step
    client.until(lambda: states[-1].step > reached + WINDOW + 1)  # so the bag holds that step
    size = (tmp_path / 'bag' / 'bag_0.mcap').stat().st_size
    # To the recorder, a limit on its files' size is a disk that fills.
    running.child('recorder_node').rlimit(resource.RLIMIT_FSIZE, (size + 50_000,) * 2)
    assert running.wait() == 1
    assert 'bag: cannot be written: File too large' in running.output
    assert 'Traceback' not in running.output
    run = load(tmp_path / 'bag')
    assert run.summary['steps'] > reached
    assert run.notes[-1].startswith('recovered the run')


def test_a_replay_can_be_scrubbed_and_commands_nothing(bag, start, join):
    running = start(
        'replay', bag, '--paused', '--hold', '--rate=0', env=os.environ | {'ROS_DOMAIN_ID': '40'}
    )
    assert running.domain != 40
    client, states = states_of(join, running, 0)
    timelines = client.collect(Timeline, topics.TIMELINE)
    statuses = client.collect(RunStatus, topics.STATUS)
    run = load(bag)

    assert client.call(Seek, topics.SEEK, step=200).step == 200
    assert client.call(Seek, topics.SEEK, step=33).step == 33
    assert client.call(Step, topics.STEP, count=2).step == 35
    client.until(lambda: timelines and statuses and states[-1].step == 35)
    client.call(SetBool, topics.PAUSE, data=False)
    client.until(lambda: states[-1].step == STEPS and statuses[-1].phase == RunStatus.FINISHED)

    assert [state.step for state in states] == [0, 200, *range(33, STEPS + 1)]
    assert all(list(state.x[:8]) == run.tracks.sheep[state.step, :, 0].tolist() for state in states)
    assert (timelines[0].last_step, len(timelines[0].goal_distance)) == (STEPS, STEPS + 1)

    def published():
        return dict(client.node.get_publisher_names_and_types_by_node('world', '/'))

    # The timeline's publisher is made after those of the bag's topics.
    client.until(lambda: 'world' in client.node.get_node_names() and topics.TIMELINE in published())
    assert '/replay/dog_0/cmd_vel' in published()
    assert not [name for name in published() if re.match(r'/(sheep|dog)_', name)]
    running.child('viewer_node')
    assert not (bag.parent / 'imported').exists()


def test_a_replay_ends_by_itself(bag, capfd):
    status, _, errors = command(capfd, 'replay', bag, '--rate', 50, '--no-view')
    assert status == 0, errors


def test_another_dog_differs_just_where_the_goal_was_hidden(bag, tmp_path, capsys):
    def result(*words):
        status, output, errors = command(capsys, 'replay', bag, '--json', *words)
        assert status == 0, errors
        return json.loads(output)['dogs'][0]

    assert result('--strategy', 'substitute_goal')['identical_steps'] == STEPS + 1
    stretches = result('--strategy', 'center', '--plot', tmp_path / 'map.png')['stretches']
    steps = [
        step for each in stretches for step in range(each['first_step'], each['last_step'] + 1)
    ]
    stood_in = load(bag).tracks.substitute[:, 0] >= 0
    assert [step for step in steps if step < STEPS] == stood_in.nonzero()[0].tolist() != []
    # Equation 21's term, which `center` drops, is 12 units a step.
    assert stretches[0]['velocity_difference'] == pytest.approx(120.0)
    assert (tmp_path / 'map.png').stat().st_size > 10_000

    status, _, errors = command(capsys, 'replay', bag, '--set', 'dog.max_speed=1')
    assert (status, 'may not choose a file to run' in errors) == (2, True)
    assert not (bag.parent / 'imported').exists()


@pytest.mark.parametrize('step', [-1, STEPS + 1])
def test_a_replay_starts_within_its_run(bag, step, capsys):
    status, _, errors = command(capsys, 'replay', bag, '--start', step)
    assert (status, f'expected a step from 0 to {STEPS}, found {step}' in errors) == (2, True)


def test_options_that_do_nothing_are_named(bag, capsys):
    playing = ('--start', 0, '--rate', 0, '--paused', '--hold')
    status, _, errors = command(capsys, 'replay', bag, '--strategy', 'center', *playing)
    assert status == 0
    assert 'ignoring --rate, --start, --paused, --hold' in errors
    assert 'ignoring --scenario' in command(capsys, 'analyze', bag, '--scenario', 'pen')[2]


def test_the_monitor_and_the_bag_tell_of_the_same_change(start, join, tmp_path):
    outputs = f'record:={tmp_path / "bag"}', f'summary:={tmp_path / "summary.json"}'
    running = start(*ENDLESS, *outputs)
    client, _ = states_of(join, running, 5)
    client.call(SetBool, topics.PAUSE, data=True)
    step = client.call(Change, topics.CHANGE, assignments=['dog.strategy=center']).step
    client.call(Change, topics.CHANGE, assignments=[f'steps={step + 5}'])
    client.call(SetBool, topics.PAUSE, data=False)
    assert running.wait() == 0
    summary = json.loads((tmp_path / 'summary.json').read_text())
    note = f'dog.strategy changed during the run: substitute_goal → center at step {step}'
    assert note in summary['disturbances']
    assert note in running.output
    assert load(tmp_path / 'bag').summary == summary
