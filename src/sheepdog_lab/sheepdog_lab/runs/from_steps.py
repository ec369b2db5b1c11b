"""Make a `Run` by stepping a simulation by hand."""

from collections.abc import Sequence

from occlusion_sim import simulation
from sheepdog_core.agents.percepts import Percepts, empty_percepts
from sheepdog_core.arrays import Integers
from sheepdog_core.errors import InputError
from sheepdog_core.scenario import Scenario
from sheepdog_lab.frames import Tracks, length_unit_name
from sheepdog_lab.measures.disturbances.from_states import StateLog
from sheepdog_lab.measures.disturbances.records import SUMMARY_KEY
from sheepdog_lab.measures.summary import Summariser
from sheepdog_lab.runs.run import Run
from sheepdog_lab.trials.recording import note_frame


class Simulation(simulation.Simulation):
    """Keeps the frames of a single world for `to_run`, up to `max_positions` of its bodies."""

    _count: int
    _frames: Tracks  # of which the first `_count` are filled

    def __init__(
        self, scenario: Scenario, seeds: Sequence[int] = (), *, max_positions: float = 4e6
    ) -> None:
        super().__init__(scenario, seeds)
        self._most_frames = max_positions / self.herds.bodies.size if len(seeds) < 2 else 0.0
        self._begin()

    def configure(self, scenario: Scenario) -> None:
        super().configure(scenario)
        self._scenarios[self._count] = self.scenario

    def decide(self, *, dogs: bool = True) -> Percepts:
        self._acted_on = super().decide(dogs=dogs)
        return self._acted_on

    def act(self, sheep_percepts: Percepts, dog_percepts: Percepts) -> None:
        self._acted_on = dog_percepts
        super().act(sheep_percepts, dog_percepts)

    def move(self) -> None:
        if (frame := self._count) < self._most_frames:
            if frame == len(self._frames):
                room = Tracks.blank(frame, self.herd.sheep_count, self.herd.dog_count)
                self._frames = Tracks.joined([self._frames, room])
            note_frame(self, self._acted_on, self._frames, frame)
        self._count += 1
        super().move()

    def restart(self, worlds: Integers, seeds: Integers) -> None:
        super().restart(worlds, seeds)
        self._begin()

    def to_run(self, name: str = 'simulation') -> Run:
        """Return the run so far, judged as if it ended here. The simulation can go on."""
        if len(self.herds.worlds) > 1:
            raise InputError('to_run: needs a Simulation of one world; give it one seed')
        if self._count - 1 >= self._most_frames:
            raise InputError('to_run: the run has too many positions; raise max_positions')
        present = Tracks.of_herd(self.herd, self.scenario.units.step)
        tracks = Tracks.joined([self._frames[: self._count], present])
        first, *later = self._scenarios.items()
        summariser, log = Summariser(scenario := first[1]), StateLog(scenario)
        for step, changed in later:
            log.note_changes(step, changed)
        ends = [*(step for step, _ in later), None]
        for (step, summariser.scenario), end in zip(self._scenarios.items(), ends, strict=True):
            summariser.add(tracks[step:end])
        summary, disturbances = summariser.summary(None, self.herd.collisions), list(log.changed())
        notes = [each.note for each in disturbances]
        return Run(
            name=name,
            summary=summary | {SUMMARY_KEY: notes} if notes else summary,
            scenario=scenario,
            stream=lambda watcher: watcher(tracks),
            ids=scenario.agent_names,
            unit_name=length_unit_name(scenario),
            notes=notes.copy(),
            finished=self._count >= self.scenario.steps,
            disturbances=disturbances,
            changes=log.changes,
            goal_changes=later,
        )

    def _begin(self) -> None:
        herd = self.herd
        self._frames, self._count = Tracks.blank(1, herd.sheep_count, herd.dog_count), 0
        self._acted_on = empty_percepts(herd.dog_count)
        self._scenarios = {0: self.scenario}  # by the step from which each holds
