"""The trials of an experiment, as a worker runs them, on this machine or another."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from occlusion_sim.simulation import worlds_per_batch
from sheepdog_core.agents.plugins import describe_failure
from sheepdog_core.agents.plugins.classes import packed_classes, unpack_classes
from sheepdog_core.agents.plugins.versions import versions_of
from sheepdog_core.errors import RunError, SheepdogError
from sheepdog_core.loading import scenario_from_json
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.schema import Units
from sheepdog_core.threads import use_threads
from sheepdog_lab.frames import Tracks
from sheepdog_lab.measures.summary import Summariser, Summary, idle_keys
from sheepdog_lab.trials.trial import run_trials

# More worlds than this in a batch gain little.
MOST_WORLDS = 32
# A batch has at most this many steps of single bodies, so a kill costs a few seconds of work.
_MOST_BODY_STEPS = 4_000_000


class Variant(NamedTuple):
    """A resolved scenario as JSON, and the versions of all else that its results depend on."""

    scenario: str
    versions: tuple[str, ...]
    keys: tuple[str, ...]  # of its summary
    units: Units
    steps: int
    worlds: int = 1  # how many of its trials may share a batch
    classes: bytes = b''  # its plug-ins that a worker cannot load by name, pickled
    drawn: tuple[str, ...] = ()  # the keys of its `ranges`
    idle_keys: tuple[str, ...] = ()  # of its summary, which mean nothing in its task

    @classmethod
    def of(cls, scenario: Scenario, keys: tuple[str, ...] = ()) -> 'Variant':
        """Give the `keys` if they are known from a scenario with the same measures."""
        names = [*(name for _, name in scenario.plugins.values()), *scenario.measures]
        body_steps = max(scenario.steps, 1) * (scenario.sheep.count + scenario.dog.count)
        worlds = min(worlds_per_batch(scenario), MOST_WORLDS, _MOST_BODY_STEPS // body_steps or 1)
        if not keys:
            summariser = Summariser(scenario)
            summariser.add(Tracks.blank(1, 1, 1))
            keys = tuple(summariser.summary())
        return cls(
            scenario.to_json(),
            versions_of(scenario),
            keys,
            scenario.units,
            scenario.steps,
            worlds,
            packed_classes(names),
            tuple(scenario.ranges),
            idle_keys(scenario.goal),
        )

    def measured(self, summary: Summary) -> Summary:
        """Keep its own measures, since a row also has the cells of what only others measure."""
        return {key: summary.get(key) for key in self.keys if key not in self.idle_keys}


class TrialResult(NamedTuple):
    """How a trial ended. After an error, its summary has only nulls."""

    number: int  # of the variant
    seed: int
    summary: Summary
    error: str = ''


class Trial(NamedTuple):
    """One variant with one seed."""

    number: int
    seed: int
    variant: Variant
    until_success: bool = False  # whether it may end once it has succeeded

    def failed(self, error: str) -> TrialResult:
        return TrialResult(self.number, self.seed, dict.fromkeys(self.variant.keys), error)


def run_batch(batch: Sequence[Trial]) -> list[TrialResult]:
    """Run trials of one variant at once. After an error each runs alone, to tell whose it is.

    Raises `RunError` only if this worker cannot run them correctly.
    """
    first = batch[0]
    scenario, seeds = _scenario_of(first.variant), [trial.seed for trial in batch]
    try:
        summaries = run_trials(scenario, seeds, until_success=first.until_success)
    except (Exception, SystemExit) as error:  # noqa: BLE001
        if len(batch) > 1:
            return [result for trial in batch for result in run_batch([trial])]
        is_ours = isinstance(error, SheepdogError)
        return [first.failed(str(error) if is_ours else describe_failure(error))]
    return [TrialResult(first.number, *pair) for pair in zip(seeds, summaries, strict=True)]


@functools.lru_cache(maxsize=256)
def _scenario_of(variant: Variant) -> Scenario:
    try:
        unpack_classes(variant.classes)
        scenario = scenario_from_json(variant.scenario)
    except (SheepdogError, ImportError, AttributeError) as error:
        raise RunError(f'a worker cannot load the scenario: {error}') from None
    if (own := versions_of(scenario)) != variant.versions:
        raise RunError(
            f'the sweep began with {", ".join(variant.versions)}, but a worker has '
            f'{", ".join(own)}; give the workers the same, and restart them'
        )
    # The other cores have workers of their own.
    use_threads(1)
    return scenario
