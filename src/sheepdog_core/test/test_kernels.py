"""The kernel decorator's cache, and its stand-in without Numba."""

import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from sheepdog_core.agents.behaviour import as_record
from sheepdog_core.arrays import record_type
from sheepdog_core.kernels import kernel
from sheepdog_core.loading import load_scenario
from sheepdog_lab.trials.trial import run_trial

HEADER = 'from sheepdog_core.kernels import kernel, on_compiling\n'


def run_python(folder, program):
    # Python's own cache would miss two edits of one size within a second.
    environment = {**os.environ, 'PYTHONDONTWRITEBYTECODE': '1'}
    options = {'cwd': folder, 'env': environment, 'capture_output': True, 'text': True}
    return subprocess.run([sys.executable, '-c', program], check=True, timeout=200, **options)


def test_the_cache_notices_edits_to_kernels_and_constants_in_other_files(tmp_path):
    def result(constant, inner):
        (tmp_path / 'gains.py').write_text(f'GAIN = {constant}\n')
        source = f'{HEADER}import gains\n@kernel\ndef inner(x):\n    return {inner}\n'
        (tmp_path / 'inner.py').write_text(source)
        program = (
            "from outer import *\nwith on_compiling(lambda: print('compiled')): print(outer(1))"
        )
        return run_python(tmp_path, program).stdout.split()

    outer = f'{HEADER}from inner import inner\n@kernel\ndef outer(x):\n    return inner(x)\n'
    (tmp_path / 'outer.py').write_text(outer)
    assert result(2, 'gains.GAIN * x') == ['compiled', '2']
    assert result(2, 'gains.GAIN * x') == ['2']
    assert result(2, 'gains.GAIN + x') == ['compiled', '3']
    assert result(5, 'gains.GAIN + x') == ['compiled', '6']


UNUSUAL_KERNELS = """
@kernel
def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)
@kernel
def square(n):
    return n * n
@kernel
def negative(n):
    return -n
@kernel
def item(items, index):
    return items[index]
@kernel
def outer(n):
    total = item((0.5, 'text'), 0) + (hash('text') == hash('text'))
    return total + factorial(n)
@kernel
def either(n):
    function = square if n > 0 else negative
    return function(n)
"""


def test_unusual_kernels_compile_and_load_without_the_compiler(tmp_path):
    (tmp_path / 'unusual.py').write_text(HEADER + UNUSUAL_KERNELS)
    program = "import sys; from unusual import *; print(outer(3), 'scipy.linalg' in sys.modules)"
    as_values = '; print(either(3))'
    assert run_python(tmp_path, program + as_values).stdout.split() == ['7.5', 'True', '9']
    assert run_python(tmp_path, program).stdout.split() == ['7.5', 'False']


def test_without_numba_the_rules_run_and_say_so_once(tmp_path, results):
    words = ['trial', 'paper', '--set', 'steps=20', '--set', 'sheep.count=8', '--json']
    program = (
        "import sys; sys.modules['numba'] = None\n"
        f'from sheepdog_bringup.cli import main; main({words})'
    )
    finished = run_python(tmp_path, program)
    assert finished.stderr.count('uncompiled') == 1
    assert 'Warning' not in finished.stderr
    compiled = run_trial(load_scenario('paper', {'steps': 20, 'sheep.count': 8}))
    assert results(json.loads(finished.stdout)) == pytest.approx(results(compiled))


def test_a_numba_that_cannot_be_imported_is_named(tmp_path):
    (tmp_path / 'numba.py').write_text("raise AttributeError('no Tracer')")
    program = 'from sheepdog_core.kernels import kernel; print(kernel(lambda: 7)())'
    finished = run_python(tmp_path, program)
    assert finished.stdout == '7\n'
    assert '(no Tracer); to fix that: pip install -U numba coverage' in finished.stderr


def _area(record):
    record.size += 1.0
    return record.size * record.mean[1]


@pytest.mark.parametrize('function', [_area, kernel(_area)])
def test_a_field_may_have_the_name_of_a_numpy_attribute(function):
    records = np.zeros(1, record_type(size=float, mean=(float, 2)))
    records[0] = 2.0, (0.0, 5.0)
    assert function(records[0]) == 15.0
    assert pickle.loads(pickle.dumps(records))[0].size == 3.0
    assert function(as_record(size=1.0, mean=[0.0, 2.0])) == 4.0
