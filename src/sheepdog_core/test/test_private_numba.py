"""The private parts of Numba that we use. After an upgrade, look here first."""

import inspect

import numpy as np
import pytest

from sheepdog_core import kernels

NUMBA = 'Numba has changed a private part that sheepdog_core/kernels uses'


def test_numba_uses_our_cache():
    from numba.core.caching import FunctionCache

    from sheepdog_core.kernels.cache import DependencyCache

    for name in ('_index_key', 'load_overload', 'save_overload'):
        ours, theirs = (getattr(each, name) for each in (DependencyCache, FunctionCache))
        sizes = {len(inspect.signature(method).parameters) for method in (ours, theirs)}
        assert len(sizes) == 1, NUMBA
    double = kernels.kernel(lambda x: 2 * x)
    assert double(2) == 4
    assert double.stats.cache_path, NUMBA


def test_numba_compiles_a_callee_once_and_without_wrappers_or_machine_code():
    double = kernels.kernel(lambda x: 2 * x)
    assert kernels.kernel(lambda x: double(1) + double(2) + double(x))(3) == 12
    (compiled,) = double.callee.overloads.values()
    assert not double.overloads, NUMBA
    names = {compiled.fndesc.llvm_cpython_wrapper_name, compiled.fndesc.llvm_cfunc_wrapper_name}
    assert not any(map(compiled.library.get_pointer_to_function, names)), NUMBA
    assert not compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name), NUMBA
    assert double(4) == 8


def test_numba_lets_callees_print_raise_and_call_each_other(capsys):
    @kernels.kernel
    def is_even(number):
        if number < 0:
            raise ValueError('negative', number)
        return True if number == 0 else is_odd(number - 1)

    @kernels.kernel
    def is_odd(number):
        return False if number == 0 else is_even(number - 1)

    show = kernels.kernel(lambda value: print('even:', value))
    outer = kernels.kernel(lambda number: show(is_even(number)))
    outer(6), outer(7)
    assert capsys.readouterr().out == 'even: True\neven: False\n', NUMBA
    with pytest.raises(ValueError, match='negative'):
        outer(-1)


@pytest.mark.filterwarnings('error:Cannot cache')
def test_numba_can_cache_a_callee_that_passes_a_kernel_on(monkeypatch, tmp_path):
    monkeypatch.setattr('numba.config.CACHE_DIR', str(tmp_path))
    double = kernels.kernel(lambda x: 2 * x)
    apply = kernels.kernel(lambda function, x: function(x))
    middle = kernels.kernel(lambda x: apply(double, x))
    assert kernels.kernel(lambda x: middle(x) + 1)(3) == 7


def test_numba_leaves_reference_counts_out_of_a_lean_kernel():
    from numba.core.errors import NumbaError

    with pytest.raises(NumbaError, match='NRT'):
        kernels.lean_kernel(lambda size: np.empty(size))(3)  # noqa: PLW0108


def test_numba_says_when_it_compiles():
    import numba.extending

    kernels.watch_compiler()
    during = []

    def probe(): ...

    @numba.extending.overload(probe)
    def while_typing():
        during.append(kernels.is_compiling())
        return lambda: 1

    assert numba.njit(lambda: probe())() == 1  # noqa: PLW0108
    assert set(during) == {True}, NUMBA
    assert not kernels.is_compiling(), NUMBA


def test_no_function_gets_a_callee_that_was_fitted_to_another_caller():
    import numba

    @kernels.kernel
    def depth(number, end):  # It calls itself, so it is not merged with its caller.
        return 0 if number <= end else 1 + depth(number - 1, end) * depth(number - 2, end) % 7

    assert kernels.kernel(lambda x: depth(x, 0) + depth(x + 1, 0))(1) == 2
    assert numba.njit(lambda x, end: depth(x, end))(9, 9) == 0, NUMBA  # noqa: PLW0108
