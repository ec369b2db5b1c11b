import numpy as np
import pytest
from scipy import stats

from sheepdog_core.agents.percepts import empty_percepts
from sheepdog_core.randomness import normal, normal_pairs, uniform


@pytest.mark.parametrize('varied', range(5))
def test_each_argument_gives_fresh_uniform_numbers(varied):
    keys = [tuple(n if place == varied else 3 for place in range(5)) for n in range(4000)]
    draws = np.array([uniform(*key) for key in keys])
    assert stats.kstest(draws, 'uniform').pvalue > 0.001
    assert abs(np.corrcoef(draws[:-1], draws[1:])[0, 1]) < 0.06


def test_arguments_do_not_commute():
    assert uniform(1, 2, 3, 4, 5) != uniform(1, 2, 4, 3, 5)


def test_normal_numbers():
    assert stats.kstest([normal(1, 2, 3, 4, draw) for draw in range(4000)], 'norm').pvalue > 0.001


def test_normal_pairs_are_the_first_two_draws_of_each_agent():
    agents = empty_percepts(300).agents
    agents['seed'], agents['step'] = np.arange(300) // 7, 5
    single = [[normal(own.seed, 9, own.number, 5, draw) for draw in (0, 1)] for own in agents]
    assert normal_pairs(agents, 9).tolist() == single
