"""Settings for every test in the repository."""

import gc
import os
import re
from fnmatch import fnmatch

import pytest
from hypothesis import HealthCheck, settings

from sheepdog_core.wording import say_once, warn_once

settings.register_profile(
    'sheepdog',
    derandomize=True,
    deadline=None,  # the first example waits for Numba
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile('sheepdog')

# Left to itself, ROS would announce the tests' nodes to the whole subnet.
os.environ['ROS_AUTOMATIC_DISCOVERY_RANGE'] = 'LOCALHOST'
# The tests do little linear algebra, and idle BLAS threads spin in every process that they start.
os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
# Imports and Numba make millions of objects that last, so looking for garbage often is slow.
gc.set_threshold(100_000)

_NOT_IN_ROSDEP = re.compile(
    r"(?:No module named '|needs )(digi|gymnasium|pettingzoo|playwright|unicorn)\b"
)

_PROCESS_FIXTURES = {'browser', 'join', 'sheepdog', 'start'}
# Whole trials, drawn reports and compilers take seconds each, so the quick subset leaves them out.
_SLOW_TESTS = (
    '*/test/reports/*',
    '*/test/trials/test_paper.py*',
    '*/test_api.py::test_the_manuals_examples_run',
    '*/test_blind_zones.py::*shapely',
    '*/test_contact.py*',
    '*/test_docs.py::test_the_commands_run*',
    '*/test_disturbed_runs.py::*report*',
    '*/test_false_poses.py::test_a_healthy_robot*',
    '*/test_firmware_image.py*',
    '*/test_fit.py::*recovered*',
    '*/test_homing.py*',
    '*/test_kernels.py*',
    '*/test_pinned_results.py*',
    '*/test_plugins.py::*workers*',
    '*/test_robot_bench.py*',
    '*/test_robot_safety.py*',
    '*/test_sweep_robots.py*',
    '*/test_sweep_warnings.py*',
    '*/test_wheel.py::test_a_launch*',
)
# The manual's commands compile most kernels. Meanwhile a second worker takes tests that need few,
# or it would compile the same ones.
_FIRST = ('tools/test/test_docs.py', 'src/hw_bridge/', 'src/sheepdog_emulation/')


@pytest.fixture(autouse=True)
def _nothing_said_yet():
    """A warning is said once in a process, which another test may have done."""
    say_once.cache_clear()
    warn_once.cache_clear()


@pytest.fixture
def blank_figures(monkeypatch):
    """Build the figures, but save the time that drawing them takes."""
    from matplotlib.figure import Figure

    save, blank = Figure.savefig, Figure(figsize=(0.1, 0.1))
    monkeypatch.setattr(Figure, 'savefig', lambda _, *to, **options: save(blank, *to, **options))


@pytest.fixture
def trials_run(monkeypatch):
    """Run the pool's trials in this process, to save its start, and list them."""
    from sheepdog_lab.experiments.trials import run_batch
    from sheepdog_lab.experiments.workers.pool import Pool

    run = []

    def run_here(_, trials):
        for trial in trials:
            run.append(trial)
            yield from run_batch([trial])

    monkeypatch.setattr(Pool, 'run', run_here)
    monkeypatch.setattr('sheepdog_lab.experiments.trials.use_threads', lambda _: None)
    return run


@pytest.hookimpl(tryfirst=True)  # before -m selects by the marks
def pytest_collection_modifyitems(items):
    """Order the tests, and mark those that start processes and those that are quick."""
    items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in _FIRST])
    seen = set()
    for item in items:
        name = item.nodeid.partition('[')[0]
        parameters = item.callspec.params if hasattr(item, 'callspec') else ()
        fixtures = set(item.fixturenames).difference(parameters)
        if fixtures & _PROCESS_FIXTURES:
            item.add_marker('processes')
        marks = {mark.name for mark in item.iter_markers()}
        if not (name in seen or marks & {'processes', 'wall_clock'} or _matches(name, _SLOW_TESTS)):
            item.add_marker('quick')
        seen.add(name)


def _matches(name, patterns):
    return any(fnmatch(name, pattern) for pattern in patterns)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    """Skip the files whose libraries a workspace set up by rosdep lacks. In CI they fail."""
    report = (yield).get_result()
    missing = report.failed and _NOT_IN_ROSDEP.search(str(report.longrepr))
    if missing and not os.environ.get('CI'):
        reason = f'needs {missing[1]}, which has no rosdep key; ./sheepdog test installs it'
        report.outcome, report.longrepr = 'skipped', (str(collector.path), 1, reason)
