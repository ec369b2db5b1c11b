"""A suite of tasks, and the trials that run some dogs on it."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sheepdog_core.agents.batch import Agents
from sheepdog_core.agents.senses import dog_lacks_range
from sheepdog_core.errors import InputError, RunError, excerpt, suggest
from sheepdog_core.files.inputs import find_input, shipped
from sheepdog_core.files.paths import anchored, split_file_name
from sheepdog_core.files.yaml_reader import read_yaml
from sheepdog_core.herd import DOG
from sheepdog_core.loading.layers import flatten
from sheepdog_core.loading.plugin_sections import own_keys
from sheepdog_core.scenario.schema import STRATEGY_KEY, Scenario
from sheepdog_core.scenario.sealed import WithheldError
from sheepdog_core.settings import REQUIRED, SettingError, setting
from sheepdog_core.settings.validation import read_settings
from sheepdog_core.wording import warn_once
from sheepdog_lab.experiments.study import Study, StudyKeys, shortened
from sheepdog_lab.experiments.variants import Design, resolve_variants

FORMAT_VERSION = 1
DEFAULT_SUITE = 'herding-1'
MAX_TRIALS = 10_000
UNABLE = 'needs another sensor, or asks for what a sealed suite withholds'


@dataclass(frozen=True)
class SuiteTask:
    name: str = setting(REQUIRED, 'Its name in tables and for --task')
    scenario: Path = setting(REQUIRED, 'Its scenario, as a path from this file')
    description: str = setting('', 'What makes it hard')


@dataclass(frozen=True, kw_only=True)
class Suite:
    """The keys of a suite's file."""

    format_version: int = setting(FORMAT_VERSION, 'Version of this format', minimum=1)
    name: str = setting(REQUIRED, 'Its name')
    version: int = setting(1, 'Raised by any change to a task', minimum=1)
    trials: int = setting(20, 'Seeds for each task and dog', minimum=1, maximum=MAX_TRIALS)
    baselines: tuple[str, ...] = setting((), 'The dogs that every other is compared with')
    sealed: bool = setting(False, "Whether a dog's `prepare` gets only what a robot knows")
    tasks: tuple[SuiteTask, ...] = setting(REQUIRED, 'The tasks')

    def check(self) -> None:
        if not self.tasks or len({task.name for task in self.tasks}) < len(self.tasks):
            raise SettingError('tasks', 'expected one or more tasks, with different names')

    @property
    def title(self) -> str:
        return f'{self.name}-{self.version}'

    def narrowed(self, names: Sequence[str]) -> 'Suite':
        """Keep the named tasks, or all if none is named."""
        known = [task.name for task in self.tasks]
        for name in names:
            if name not in known:
                raise InputError(f'--task: {excerpt(name)} is unknown; {suggest(name, known)}')
        tasks = tuple(task for task in self.tasks if task.name in (names or known))
        return dataclasses.replace(self, tasks=tasks)


def load_suite(name: str = DEFAULT_SUITE) -> Suite:
    path = find_input(name, shipped('suites'), 'suite')
    suite = read_settings(Suite, read_yaml(path), path, FORMAT_VERSION)
    baselines = tuple(anchored(each, path.parent) for each in suite.baselines)
    return dataclasses.replace(suite, baselines=baselines)


class Benchmark(NamedTuple):
    """Its design has the axes `task` and `dog`. The dogs under test come first."""

    suite: Suite
    design: Design
    tested: int  # how many dogs are under test
    changed_keys: list[str]  # that make the tasks differ from the suite's
    is_partial: bool  # whether some of the suite's tasks are left out


def plan_benchmark(
    whole: Suite,
    strategies: Sequence[str],
    overrides: Mapping[str, Any],
    tasks: Sequence[str] = (),
    **settings: Any,
) -> Benchmark:
    """Make a study of every task with every dog, with some of a study's `settings`.

    A dog that cannot take a task is skipped.
    """
    suite, keys = whole.narrowed(tasks), dict(flatten(overrides))
    for key, option in ((STRATEGY_KEY, 'STRATEGY'), ('seed', '--seed')):
        if key in keys:
            raise InputError(f'--set {key}: give it as {option}')
    tested = list(dict.fromkeys(anchored(name, Path.cwd()) for name in strategies))
    dogs = list(dict.fromkeys([*tested, *suite.baselines]))
    labels = shortened(dogs, [*map(_short_name, dogs)])
    seal = {'dog.sealed': True} if suite.sealed else {}
    axes = {
        'task': {task.name: {'scenario': str(task.scenario)} | seal for task in suite.tasks},
        'dog': {label: {STRATEGY_KEY: dog} for label, dog in zip(labels, dogs, strict=True)},
    }
    study = Study(StudyKeys(trials=suite.trials, compare='dog')).varying(axes, 'benchmark')
    design = resolve_variants(study.changed(**settings), overrides, skip=_is_unable)
    if not design:
        raise InputError(f'no dog can take these tasks, as each {UNABLE}; choose others')
    return Benchmark(suite, design, len(tested), [*filter(_changes_a_task, keys)], suite != whole)


def _is_unable(scenario: Scenario) -> bool:
    if scenario.dog.sealed:
        try:
            Agents(scenario, DOG, scenario.dog.count)
        except WithheldError as error:
            warn_once(f'{_short_name(scenario.dog.strategy)} is left out: {error}')
            return True
        except RunError:
            pass  # Its trials will report that.
    return dog_lacks_range(scenario)


def _short_name(dog: str) -> str:
    """A file goes by its class, or else by its stem."""
    file = split_file_name(dog)
    return (file[1] or file[0].stem) if file else dog


def _changes_a_task(key: str) -> bool:
    """Measures, tags and a strategy's own keys do not."""
    holder, section, *_ = *key.split('.'), ''
    if holder == 'dog':
        return not section or section in own_keys(DOG)
    return holder not in ('measures', 'tags')
