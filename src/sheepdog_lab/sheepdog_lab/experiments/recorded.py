"""The runs in a folder of bags, grouped by their tags for the statistics of a sweep."""

import collections
import itertools
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sheepdog_core.errors import InputError, SheepdogError, excerpt, suggest
from sheepdog_core.wording import listed
from sheepdog_lab.experiments.grid import Axis, VariantGrid
from sheepdog_lab.experiments.results.report import ReportInfo
from sheepdog_lab.experiments.results.statistics import CommonUnits, Statistics
from sheepdog_lab.experiments.trials import TrialResult
from sheepdog_lab.io.bags.reader import bags_below
from sheepdog_lab.io.bags.records import METADATA_NAME
from sheepdog_lab.labels import label_of
from sheepdog_lab.measures.disturbances.records import SUMMARY_KEY
from sheepdog_lab.progress import progress_bar
from sheepdog_lab.runs.from_bag import runs_in_bag
from sheepdog_lab.runs.run import Run

MAX_DEPTH = 4  # of folders above a bag

_TAG = 'tags.'
# The axis that sets runs apart by the keys that changed during them, and its first value.
_CHANGED, _UNCHANGED = 'changed', 'nothing'
# Changing these is how a person steers the manual dog.
_STEERING = 'dog.manual.'
_MOST_RUNS_SHOWN = 12


class Recordings:
    """The runs in all the bags below a folder. A bag that cannot be read is noted, and skipped."""

    def __init__(self, folder: Path, by: Sequence[str] = (), compare: str | None = None) -> None:
        """Group by the tags or scenario keys in `by`, or else by the tags that differ."""
        self._name = folder.resolve().name
        self.runs: list[Run] = []
        self._cut_short: list[Run] = []
        self.unreadable: dict[Path, str] = {}
        self._read(folder)
        self._disturbed = [run for run in self.runs if run.disturbances]
        keys = dict.fromkeys(key for run in self.runs for key in run.summary)
        self.summary_keys = tuple(key for key in keys if key != SUMMARY_KEY)
        self._settings = [run.settings(steps=False) | {'backend': run.backend} for run in self.runs]
        self._keys = sorted(set().union(*self._settings))
        if len(self._axis('units.length').values) > 1:
            raise InputError(
                f'{folder}: its bags differ in units.length, so their distances cannot be '
                'compared; give each unit a folder of its own'
            )
        axes = [*map(self._axis, dict.fromkeys(map(self._key, by)))] or self._distinguishing_tags()
        self.grid = VariantGrid.of(axes, compare and self._key(compare))
        if changed := self._axis_of_changes():
            compared = None if self.grid.compared is None else self.grid.names[self.grid.compared]
            self.grid = VariantGrid.of([*axes, changed], compared)
        variants = itertools.product(*(axis.labels for axis in self.grid.axes))
        numbers = {labels: number for number, labels in enumerate(variants)}
        self._groups = [  # the number of each run's variant
            numbers[tuple(label_of(each.get(key)) for key in self.grid.names)]
            for each in self._settings
        ]

    def statistics(self) -> Statistics:
        """Real runs share no seed, so they are taken as independent."""
        units = CommonUnits([run.scenario.units for run in self.runs])
        places = range(max(collections.Counter(self._groups).values()))
        stats = Statistics(self.grid, self.summary_keys, places, paired=False, units=units.names)
        for index, (run, number) in enumerate(zip(self.runs, self._groups, strict=True)):
            place = int(stats.trials[number])
            stats.add(TrialResult(number, place, units.convert(run.measured, index)))
        return stats

    def rows(self) -> Iterator[list[Any]]:
        """Yield trials.csv."""
        keys = [key for key in self.summary_keys if key not in self.grid.names]
        last = ['error', 'bag', 'run', 'notes', *([SUMMARY_KEY] if self._disturbed else [])]
        yield (header := [*self.grid.names, *keys, *last])
        for run, settings in zip(self.runs, self._settings, strict=True):
            cells = {'bag': run.name, 'run': run.number, 'notes': '; '.join(run.notes)}
            cells |= run.summary | {SUMMARY_KEY: _disturbance_notes(run)}
            yield [*map(settings.get, self.grid.names), *map(cells.get, [*keys, *last])]
        for path, error in self.unreadable.items():
            yield [*map({'error': error, 'bag': str(path)}.get, header)]

    def info(self) -> ReportInfo:
        """It counts the runs of each back end, so that an emulated one is never taken for real."""
        counts = sorted(collections.Counter(run.backend or 'unknown' for run in self.runs).items())
        backends = ', '.join(f'{count:,} with backend {name}' for name, count in counts)
        disturbed = f'; {len(self._disturbed):,} disturbed' if self._disturbed else ''
        command = shlex.join(['sheepdog', 'analyze', self.runs[0].name])
        return ReportInfo(
            f'Runs in {self._name}',
            f'{len(self.runs):,} recorded runs: {backends}{disturbed}',
            facts=[('grouped by', ', '.join(self.grid.names) or 'nothing')],
            commands=[('To analyse one run:', command)],
            warnings=self._warnings(),
        )

    def _warnings(self) -> list[str]:
        """List all that makes the groups less alike, or the runs less reliable, than they look."""
        mixed = [key for key in self._keys if key not in ('seed', 'tags') and self._is_mixed(key)]
        simulated = [(run.name, _inputs_of(run)) for run in self.runs if run.backend == 'sim']
        repeats = collections.Counter(inputs for _, inputs in simulated)
        lists: dict[str, Iterable[str]] = {
            'Bags that could not be read are left out': self.unreadable.values(),
            'Runs that a reset or a stop cut short, beside another in their bag, are left out': (
                f'{run.name} run {run.number}' for run in self._cut_short
            ),
            'Runs that stopped early count as far as they got': (
                run.name for run in self.runs if not run.finished
            ),
            'Runs with gaps': (run.name for run in self.runs if run.finished and not run.complete),
            "Runs whose positions are the robots' own estimates": (
                run.name for run in self.runs if run.estimated
            ),
            'Simulations with one seed are copies, and make the intervals too narrow': (
                name for name, inputs in simulated if repeats[inputs] > 1
            ),
            'Runs within a group differ in keys that --by could tell apart': mixed,
        }
        warnings = [f'{what}: {text}.' for what, names in lists.items() if (text := listed(names))]
        if self._disturbed:
            warnings.append(
                f'Disturbed runs: {len(self._disturbed):,} of {len(self.runs):,}. They count in '
                'the estimates, and trials.csv lists them all.'
            )
        if _CHANGED in self.grid.names:
            warnings.append(f"The column '{_CHANGED}' sets apart runs whose scenario changed.")
        shown = self._disturbed[:_MOST_RUNS_SHOWN]
        return warnings + [f'{run.name}: {_disturbance_notes(run)}.' for run in shown]

    def _axis_of_changes(self) -> Axis | None:
        """A run is not like the rest of its group if a key that names no group changed in it."""
        others = (sorted(set(run.changes).difference(self.grid.names)) for run in self.runs)
        labels = [
            ', '.join(key for key in keys if not key.startswith((_TAG, _STEERING))) or _UNCHANGED
            for keys in others
        ]
        if len(set(labels)) == 1:
            return None
        for settings, label in zip(self._settings, labels, strict=True):
            settings[_CHANGED] = label
        values = sorted(set(labels), key=lambda each: (each != _UNCHANGED, each))
        return Axis(_CHANGED, tuple(values))

    def _read(self, folder: Path) -> None:
        if (folder / METADATA_NAME).exists():
            raise InputError(f'{folder}: is one bag; name the folder above it, or analyze it')
        if not (paths := list(bags_below(folder, MAX_DEPTH))):
            raise InputError(f'{folder}: holds no bags; record them with launch record:=DIR')
        with progress_bar(len(paths), 'bag') as bar:
            for path in paths:
                try:
                    runs = runs_in_bag(path)
                except SheepdogError as error:
                    self.unreadable[path] = str(error)
                else:
                    # A run that a reset cut short is left out, unless no run finished.
                    longest = max(runs, key=lambda run: run.summary['steps'])
                    self.runs += (kept := [run for run in runs if run.finished] or [longest])
                    self._cut_short += [run for run in runs if run not in kept]
                bar.update()
        if not self.runs:
            raise InputError(f'no bag can be read: {next(iter(self.unreadable.values()))}')

    def _key(self, name: str) -> str:
        if key := next((key for key in (_TAG + name, name) if key in self._keys), None):
            return key
        names = [key.removeprefix(_TAG) for key in self._keys]
        raise InputError(f'no bag has the tag or key {excerpt(name)}; {suggest(name, names)}')

    def _axis(self, key: str) -> Axis:
        """Order the values of a key: numbers, then texts, then those that changed in their run."""
        ranked = {}
        for run, settings in zip(self.runs, self._settings, strict=True):
            label, is_number = label_of(value := settings.get(key)), type(value) in (int, float)
            ranked[label] = (
                (key in run.changes, not is_number, value if is_number else label),
                value,
            )
        return Axis(key, tuple(value for _, value in sorted(ranked.values())))

    def _distinguishing_tags(self) -> list[Axis]:
        tags = (self._axis(key) for key in self._keys if key.startswith(_TAG))
        differing = [axis for axis in tags if len(axis.values) > 1]
        # A tag that no two runs share, such as a take's number, would leave each run alone.
        return [axis for axis in differing if len(axis.values) < len(self.runs)] or differing

    def _is_mixed(self, key: str) -> bool:
        """Tell whether a key has several values within any one group."""
        labels = (label_of(settings.get(key)) for settings in self._settings)
        return len(set(zip(self._groups, labels, strict=True))) > len(set(self._groups))


def _disturbance_notes(run: Run) -> str:
    return '; '.join(each.note for each in run.disturbances)


def _inputs_of(run: Run) -> str:
    """Return, as text, all that decides the result of a simulation."""
    settings = run.settings() | run.changes
    return repr({key: value for key, value in settings.items() if key.partition('.')[0] != 'tags'})
