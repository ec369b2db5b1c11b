"""Ctrl-C at any moment of a command's start ends it quietly."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from sheepdog_bringup.cli import INTERRUPTED, main
from sheepdog_bringup.commands import trial

ROOT = Path(__file__).parents[3]
PIP_SCRIPT = 'from sheepdog_bringup.cli import main; raise SystemExit(main())'


def script(path):
    return f'import runpy; runpy.run_path({str(ROOT / path)!r}, run_name="__main__")'


@pytest.mark.parametrize(
    ('program', 'module'),
    [
        (script('sheepdog'), 'bootstrap.entry'),
        (script('tools/command_line.py'), 'sheepdog_bringup.cli'),
        (PIP_SCRIPT, 'sheepdog_core.errors'),
        (PIP_SCRIPT, 'numba._devicearray'),  # which Numba imports from C
    ],
    ids=['sheepdog', 'command_line', 'pip', 'numba'],
)
def test_ctrl_c_during_an_import_prints_nothing(program, module):
    press = (
        'import signal, sys\n'
        'signal.signal(signal.SIGINT, signal.default_int_handler)\n'
        'def press(event, about):\n'
        f"    if event == 'import' and about[0] == {module!r}:\n"
        '        signal.raise_signal(signal.SIGINT)\n'
        'sys.addaudithook(press)\n'
    )
    command = [sys.executable, '-c', press + program, 'trial', 'paper', '--set=steps=1']
    finished = subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)
    assert (finished.stdout, finished.stderr) == ('', '')
    assert finished.returncode in (INTERRUPTED, -signal.SIGINT)


def test_ctrl_c_that_a_library_turns_into_an_error_is_still_ctrl_c(monkeypatch, request):
    def run(_):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise ImportError('initialization failed') from None

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    monkeypatch.setattr(trial, 'run', run)
    assert main(['trial', 'paper']) == INTERRUPTED
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
