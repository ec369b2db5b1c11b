"""A scenario's document follows its fields."""

from dataclasses import replace

import pytest

from sheepdog_core.herd import DOG
from sheepdog_core.loading import load_scenario

KEYS = {'goal.position': [0.1, 123.456]}
PAPER = load_scenario('paper', KEYS)


def test_a_replaced_field_changes_only_its_own_key():
    expected = load_scenario('paper', KEYS | {'seed': 7, 'dog.count': 2})
    changed = replace(replace(PAPER, seed=7), dog=replace(PAPER.dog, count=2))
    assert changed.to_json() == expected.to_json()
    assert replace(changed, seed=PAPER.seed, dog=PAPER.dog).to_json() == PAPER.to_json()


def test_a_replaced_length_or_parameter_is_written_in_the_scenarios_unit():
    gains = replace(PAPER.parameters[DOG], goal_gain=5 * PAPER.units.length / PAPER.units.step)
    changed = replace(PAPER, radius=2 * PAPER.radius, parameters=PAPER.parameters | {DOG: gains})
    assert changed.document['radius'] == pytest.approx(60)
    assert changed.document['dog']['center']['goal_gain'] == pytest.approx(5)
    assert PAPER.document == load_scenario('paper', KEYS).document


def test_new_units_rewrite_every_length():
    changed = replace(PAPER, units=replace(PAPER.units, length=1.0))
    assert changed.document['radius'] == PAPER.radius


def test_a_document_cannot_be_replaced_alone():
    assert replace(PAPER, document={'seed': 9}).document == PAPER.document
