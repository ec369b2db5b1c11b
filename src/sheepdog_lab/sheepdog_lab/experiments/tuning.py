"""Tune scenario keys with Optuna, and test the best candidate on seeds that it has not seen."""

import dataclasses
import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, NamedTuple

from sheepdog_core.errors import InputError, RunError
from sheepdog_core.extras import require_extra
from sheepdog_core.loading.layers import Layers, file_layers, override_layer
from sheepdog_core.loading.resolve import resolve_layers
from sheepdog_core.scenario import Scenario
from sheepdog_core.wording import say
from sheepdog_lab.experiments.grid import MAX_VARIANTS, Axis, VariantGrid
from sheepdog_lab.experiments.results.statistics import Statistics
from sheepdog_lab.experiments.running import Runner
from sheepdog_lab.experiments.scores import score_of
from sheepdog_lab.experiments.study import MAX_TRIALS, Study, StudyKeys
from sheepdog_lab.experiments.trials import Trial, TrialResult, Variant
from sheepdog_lab.experiments.tuning_space import tuned_keys, value_in
from sheepdog_lab.experiments.variants import Warnings, resolve_variants
from sheepdog_lab.measures.definitions import TIMES

DEFAULTS = 0  # the number of the scenario as it was given

# Candidates that run side by side. It is fixed, so that the workers do not change the result.
_ROUND = 4


@dataclass(frozen=True)
class Effort:
    candidates: int = 40
    trials: int = 10  # of each candidate
    test_trials: int = 30
    seed: int = 1000  # far from those that sweeps and the benchmark begin with

    def __post_init__(self) -> None:
        limits = {'candidates': MAX_VARIANTS - 1, 'trials': 1000, 'test_trials': MAX_TRIALS // 100}
        for name, most in limits.items():
            if not 1 <= (count := getattr(self, name)) <= most:
                option = name.replace('_', '-')
                raise InputError(f'--{option}: must be from 1 to {most:,}, found {count}')

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.trials)

    @property
    def test_seeds(self) -> range:
        return range(self.seeds.stop, self.seeds.stop + self.test_trials)


class Candidate(NamedTuple):
    number: int
    values: dict[str, Any]
    variant: Variant | None  # None if the values do not make a valid scenario
    score: float = math.nan  # the mean over the tuning seeds, or NaN if a trial gave none
    problem: str = ''


class TuningResult(NamedTuple):
    candidates: list[Candidate]
    best: Candidate
    test: Statistics  # of the defaults and the best, on the test seeds


class Tuning:
    """It resumes by asking Optuna again, whose answers depend only on the earlier scores."""

    def __init__(
        self,
        scenario: str,
        overrides: Mapping[str, Any],
        assignments: Sequence[str],
        measure: str,
        effort: Effort,
        *,
        maximise: bool,
    ) -> None:
        self.name, self.overrides = scenario, overrides
        self.effort, self.maximise = effort, maximise
        study = Study(StudyKeys(scenario=scenario, measures=(measure,)))
        study = study.changed(trials=effort.trials + effort.test_trials, seed=effort.seed)
        design = resolve_variants(study, overrides)
        (self.measure,) = design.measures
        self._layers = [*file_layers(scenario), override_layer(overrides)]
        self.keys = tuned_keys(assignments, self.resolved)
        self.defaults = {key.name: value_in(self.resolved({}), key.name) for key in self.keys}
        # The ends of the ranges, and the choices, may bring plug-ins and files of their own.
        variants, warnings = [*design.variants], Warnings(self.defaults)
        for each in (self.resolved({key.name: end}) for key in self.keys for end in key.values):
            variants.append(Variant.of(each))
            warnings.add(each)
        warnings.say()
        self.design = dataclasses.replace(design, variants=tuple(variants))

    def resolved(self, values: Mapping[str, Any]) -> Scenario:
        layer = override_layer(values)._replace(name='--key')
        return resolve_layers(Layers([*self._layers, layer]))

    def record(self) -> dict[str, Any]:
        """It leaves out the number of candidates, so that a later command can add more."""
        require_extra('tune', 'optuna', 'tune')
        return {
            'source': 'tuning',
            'vary': {key.name: key.text for key in self.keys},
            'objective': f'{"maximise" if self.maximise else "minimise"} {self.measure}',
            'trials': self.effort.trials,
            'versions': [*self.design.versions, f'optuna {version("optuna")}'],
        }

    def run(self, runner: Runner) -> TuningResult:
        effort = self.effort
        say(
            f'{effort.candidates:,} candidates × {effort.trials:,} seeds, and a test on '
            f'{effort.test_trials:,} other seeds'
        )
        runner.resume_search(effort.candidates * effort.trials + 2 * effort.test_trials)
        defaults = self._candidate(DEFAULTS, self.defaults, runner)
        candidates = self._search(runner)
        if math.isnan((best := min(candidates, key=self._cost)).score):
            raise RunError(f'no candidate has a score; the first: {best.problem}')
        grid = VariantGrid((Axis('keys', ('defaults', 'tuned')),), 0)
        test = Statistics(grid, self.design.summary_keys, effort.test_seeds)
        for result in _results(runner, [defaults, best], effort.test_seeds):
            test.add(result._replace(number=int(result.number != DEFAULTS)))
        return TuningResult(candidates, best, test)

    def _search(self, runner: Runner) -> list[Candidate]:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(seed=self.effort.seed % 2**32, constant_liar=True)
        study = optuna.create_study(sampler=sampler)
        start = {key.name: key.parameter_of(self.defaults[key.name]) for key in self.keys}
        if None not in start.values():
            study.enqueue_trial(start, user_attrs={'exact': list(start)})
        candidates: list[Candidate] = []
        while count := min(_ROUND, self.effort.candidates - len(candidates)):
            for _ in range(count):
                trial = study.ask()
                values = {key.name: key.suggested(trial) for key in self.keys}
                twin = next((each for each in candidates if each.values == values), None)
                candidates.append(twin or self._candidate(len(candidates) + 1, values, runner))
            results = _results(runner, candidates[-count:], self.effort.seeds)
            for at in range(len(candidates) - count, len(candidates)):
                candidates[at] = self._scored(candidates[at], results)
                study.tell(at, self._cost(candidates[at]))
        return candidates

    def _candidate(self, number: int, values: dict[str, Any], runner: Runner) -> Candidate:
        try:
            variant = Variant.of(self.resolved({} if number == DEFAULTS else values))
        except InputError as error:  # the keys may have limits that depend on each other
            return Candidate(number, values, None, problem=str(error))
        if not runner.file.add_variant(number, [number, *values.values()], variant):
            folder = runner.file.path.parent
            raise InputError(f'{folder}: holds another candidate {number}; choose another --out')
        return Candidate(number, values, variant)

    def _scored(self, candidate: Candidate, results: Sequence[TrialResult]) -> Candidate:
        if not candidate.variant:
            return candidate
        own = [each for each in results if each.number == candidate.number]
        scores = [score_of(each, self.measure) for each in own]
        if self.measure in TIMES:  # an endless mean would give the search no direction
            scores = [min(score, candidate.variant.steps) for score in scores]
        problem = next((each.error for each in own if each.error), '')
        if math.isnan(score := statistics.fmean(scores)):
            problem = problem or f'a trial has no value of {self.measure}'
        return candidate._replace(score=score, problem=problem)

    def _cost(self, candidate: Candidate) -> float:
        if math.isnan(candidate.score):
            return math.inf
        return -candidate.score if self.maximise else candidate.score


def _results(runner: Runner, candidates: Sequence[Candidate], seeds: range) -> list[TrialResult]:
    valid = {each.number: each.variant for each in candidates if each.variant}
    results = runner.results([Trial(at, seed, valid[at]) for at in valid for seed in seeds])
    return [each._replace(summary=valid[each.number].measured(each.summary)) for each in results]
