"""The runs in a bag."""

import functools
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sheepdog_core.graph import topics
from sheepdog_core.scenario import Scenario
from sheepdog_lab.bags.reader import Bag
from sheepdog_lab.bags.states import StateReader
from sheepdog_lab.measures.disturbances.records import ENDED_EARLY
from sheepdog_lab.measures.state_summary import StateSummariser
from sheepdog_lab.progress import progress_bar
from sheepdog_lab.runs.run import Run
from sheepdog_lab.tracks.frames import Watcher, length_unit_name

ESTIMATED = 'positions were estimated by the robots themselves, and are not ground truth'

# When a run is stopped, its last states may go unanswered: as many as a topic keeps.
_STEPS_IN_FLIGHT = 32
_TOPICS_SHOWN = 3
_STATES_PER_UPDATE = 64


class _Measured(NamedTuple):
    summariser: StateSummariser
    scenario: Scenario  # the first
    last_state: Any
    estimated: bool


def runs_in_bag(path: Path, stand_in: Scenario | None = None) -> list[Run]:
    """Summarise every run, in one pass. `stand_in` serves a bag that lacks its scenario."""
    with Bag(path) as bag:
        reader = StateReader(bag, stand_in)
        measured = [_measure(states) for _, states in _by_run(bag, reader)]
        faults = [*bag.faults(), *reader.faults]
        provenance = bag.provenance() | reader.provenance
    runs = []
    for summariser, scenario, last, estimated in measured:
        ending = reader.endings.get(last.run)
        planned = ending.step if ending else summariser.summariser.scenario.steps
        events = reader.events(last.run)
        # The steps of a scenario that only stands in say nothing of when the run should end.
        ended = bool(ending and reader.revisions and last.step == ending.step)
        disturbances = summariser.disturbances(events, ended=ended)
        finished = last.step >= planned and all(each.kind != ENDED_EARLY for each in disturbances)
        notes = [each.note for each in disturbances]
        notes += [*faults, *_gap_notes(reader, last, finished=last.step >= planned)]
        if last.step < planned:
            verb = 'recovered the run up to' if faults else 'the run stops at'
            notes.append(f'{verb} step {last.step} of {planned}')
        runs.append(
            Run(
                name=str(bag.path),
                summary=summariser.summary(
                    ending and (ending.steps_per_second or None), disturbances
                ),
                scenario=scenario,
                stream=functools.partial(_stream, path, stand_in, last.run),
                ids=scenario.agent_names,
                unit_name=length_unit_name(scenario),
                notes=notes + [ESTIMATED] * estimated,
                finished=finished,
                complete=finished and not reader.gaps[last.run],
                estimated=estimated,
                number=last.run,
                backend=reader.backend,
                events=events,
                disturbances=disturbances,
                changes=summariser.log.changes,
                provenance=provenance,
            )
        )
    return runs


def _by_run(bag: Bag, reader: StateReader) -> Iterator[tuple[int, Iterator[tuple[Any, Scenario]]]]:
    def with_progress() -> Iterator[tuple[Any, Scenario]]:
        layout = 'reading {percentage:3.0f}%|{bar}| {elapsed}<{remaining}'
        with progress_bar(1.0, 'bag', bar_format=layout) as bar:
            for count, pair in enumerate(reader.states()):
                if count % _STATES_PER_UPDATE == 0:
                    bar.update(0.999 * bag.fraction_read - bar.n)
                yield pair

    return itertools.groupby(with_progress(), lambda pair: int(pair[0].run))


def _measure(states: Iterator[tuple[Any, Scenario]], *watchers: Watcher) -> _Measured:
    first = next(states)
    summariser, estimated = StateSummariser(first[1], watchers), False
    for state, scenario in itertools.chain([first], states):
        summariser.add(state, scenario)
        estimated |= state.estimated
    return _Measured(summariser, first[1], state, estimated)


def _stream(path: Path, stand_in: Scenario | None, wanted: int, watcher: Watcher) -> None:
    with Bag(path) as bag:
        for number, states in _by_run(bag, StateReader(bag, stand_in)):
            if number == wanted:
                _measure(states, watcher).summariser.flush()
                return


def _gap_notes(reader: StateReader, last: Any, finished: bool) -> list[str]:
    notes = []
    if gaps := reader.gaps[last.run]:
        notes.append(f'gap: {topics.STATE} lacks {gaps}; no measure spans a gap')
    in_doubt = 0 if finished and reader.backend == 'sim' else _STEPS_IN_FLIGHT
    missing = {
        topic: certain
        for topic, steps in sorted(reader.answers.missing(last.run).items())
        if (certain := steps.before(last.step + 1 - in_doubt))
    }
    notes += [f'gap: {topic} lacks {steps}' for topic, steps in missing.items()][:_TOPICS_SHOWN]
    if others := list(missing.values())[_TOPICS_SHOWN:]:
        notes.append(f'gap: {len(others)} more topics lack {sum(map(len, others))} messages')
    return notes
