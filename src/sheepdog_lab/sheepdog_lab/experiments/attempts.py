"""The bags of a sweep on robots. Each holds one attempt at a trial, which may not count."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hw_bridge.motion import Pose
from hw_bridge.series import starts_in
from sheepdog_core.errors import SheepdogError
from sheepdog_core.herd import Herd
from sheepdog_core.loading import scenario_from_document, scenario_from_json
from sheepdog_core.loading.changes import seeded
from sheepdog_core.scenario import Scenario
from sheepdog_lab.experiments.trials import TrialResult, Variant
from sheepdog_lab.experiments.trials_csv import write_csv
from sheepdog_lab.experiments.variants import Design
from sheepdog_lab.io.bags.reader import Bag, bags_in
from sheepdog_lab.io.bags.states import StateReader
from sheepdog_lab.measures.disturbances.records import (
    FALSE_STOPS,
    FALSE_STOPS_KEY,
    UNKNOWN,
    Disturbance,
)
from sheepdog_lab.runs.from_bag import runs_in_bag
from sheepdog_lab.runs.run import Run
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.messages import herd_from_message

ATTEMPTS_NAME = 'attempts.csv'
VARIANT_TAG = 'sweep_variant'

# Most runs on robots have a few false stops and lost poses, so only a larger share disturbs one.
_USUAL_SHARE = 0.05


def poses_of(herd: Herd) -> list[Pose]:
    return [Pose(complex(x, y), turn) for x, y, turn in herd.bodies[['x', 'y', 'heading']].tolist()]


def starting_from(variant: Variant, starts: Sequence[Pose], keys: dict[str, Any]) -> Scenario:
    """Return a variant's scenario with a seed and other `keys`, and each start written out.

    What that seed draws is written out too, so that it holds for any other seed.
    """
    drawn = seeded(scenario_from_json(variant.scenario), keys['seed'])
    document, unit = json.loads(drawn.to_json()) | {'ranges': {}}, variant.units.length
    sheep = document['sheep']['count']
    for name, poses in (('sheep', starts[:sheep]), ('dog', starts[sheep:])):
        if poses:
            document[name]['positions'] = [[at.real / unit, at.imag / unit] for at, _ in poses]
            document[name]['headings'] = [math.degrees(heading) for _, heading in poses]
    document['dog']['start'] = None
    return scenario_from_document(document, keys)


def _is_usual(disturbance: Disturbance, run: Run) -> bool:
    most = _USUAL_SHARE * run.scenario.steps
    if disturbance.kind == UNKNOWN:  # A dog's own sensors never see every sheep all the time.
        return run.estimated or sum(map(len, disturbance.spans)) <= most
    return disturbance.kind == FALSE_STOPS and run.summary[FALSE_STOPS_KEY] <= most * len(run.ids)


class Attempt(NamedTuple):
    bag: Path
    result: TrialResult
    counts: bool
    notes: str  # of what disturbed it
    keys: dict[str, Any]  # in which it differs from its variant, apart from the starts
    starts: list[Pose]  # as they were measured, or else as they were asked for
    start_error: float | None  # the largest distance between those two, in metres


class Attempts:
    """Reads each bag once, and lists them all in attempts.csv."""

    def __init__(self, folder: Path, design: Design) -> None:
        self.folder, self.bags, self.design = folder, folder / 'bags', design
        self.all: list[Attempt] = []
        self._unreadable: dict[Path, str] = {}

    def read_new(self) -> list[Attempt]:
        known, count = {*self._unreadable, *(each.bag for each in self.all)}, len(self.all)
        for path in (path for path in bags_in(self.bags) if path not in known):
            try:
                self.all.append(self._read(path))
            except SheepdogError as error:
                self._unreadable[path] = str(error).removeprefix(f'{path}: ')
        if self.all or self._unreadable:
            self._write()
        return self.all[count:]

    def counted(self, number: int, seed: int) -> Attempt | None:
        return next((a for a in self.all if a.counts and a.result[:2] == (number, seed)), None)

    def _read(self, path: Path) -> Attempt:
        with Bag(path) as bag:
            if all(topic.name != topics.STATE for topic, _, _ in bag.messages()):
                raise SheepdogError('; '.join(['it ended before its trial began', *bag.faults()]))
        measures = json.loads(self.design.variants[0].scenario)['measures']
        run = runs_in_bag(path, measures=measures)[0]
        number, seed = run.tags.get(VARIANT_TAG, -1), run.scenario.seed
        if number not in range(len(self.design.variants)) or seed not in self.design.seeds:
            raise SheepdogError('is not a trial of this sweep')
        with Bag(path) as bag:
            herd = herd_from_message(next(StateReader(bag).states())[0])
        starts, asked = poses_of(herd), list(starts_in(run.scenario).values())
        error = float(np.abs(np.subtract(starts, asked)[:, 0]).max())
        measured = (asked, None) if run.estimated or np.isnan(error) else (starts, error)
        counts = run.complete and all(_is_usual(each, run) for each in run.disturbances)
        # Its other notes would call a bag damaged that the recorder has not closed yet.
        notes = [each.note for each in run.disturbances]
        notes += ['its bag lacks some steps'] if run.finished and not run.complete else []
        keys: dict[str, Any] = {'seed': seed}
        if not run.estimated and math.dist(herd.goal, run.scenario.goal.places[0]) > 0:  # tracked
            keys['goal.position'] = [each / run.scenario.units.length for each in herd.goal]
        result = TrialResult(int(number), seed, run.summary)
        return Attempt(path, result, counts, '; '.join(notes), keys, *measured)

    def _write(self) -> None:
        grid = self.design.grid
        values = list(grid.variants())
        rows: list[list[Any]] = [[*grid.names, 'seed', 'bag', 'counts', 'start_error_m', 'notes']]
        for each in self.all:
            number, seed, name = *each.result[:2], f'bags/{each.bag.name}'
            rows.append([*values[number], seed, name, each.counts, each.start_error, each.notes])
        for path, cause in self._unreadable.items():
            rows.append([*[None] * len(grid.names), None, f'bags/{path.name}', False, None, cause])
        write_csv(self.folder / ATTEMPTS_NAME, rows)
