"""Run a scenario without ROS, and summarise it."""

import dataclasses
import time
from collections.abc import Iterable, Sequence

from occlusion_sim.simulation import Simulation
from sheepdog_core.loading.changes import seeded
from sheepdog_core.scenario import Scenario
from sheepdog_lab.frames import Watcher
from sheepdog_lab.measures.summary import Summariser, Summary
from sheepdog_lab.trials.recording import chunk_steps, record


def run_trial(
    scenario: Scenario, watchers: Iterable[Watcher] = (), *, until_success: bool = False
) -> Summary:
    """Run a scenario and return its summary. Each watcher gets the frames, chunk by chunk."""
    return run_trials(scenario, [scenario.seed], list(watchers), until_success=until_success)[0]


def run_trials(
    scenario: Scenario,
    seeds: Sequence[int],
    watchers: Sequence[Watcher] = (),
    *,
    until_success: bool = False,
) -> list[Summary]:
    """Return the summary for each seed, from one simulation of at most `worlds_per_batch`.

    With `until_success`, a run and its summary end with the chunk in which it has succeeded.
    """
    simulation = Simulation(scenario, seeds)
    summarisers = [Summariser(seeded(simulation.scenario, seed)) for seed in seeds]
    running, collisions = summarisers, dict.fromkeys(summarisers, 0)
    timed_steps, seconds = 0, 0.0
    for steps in chunk_steps(scenario):
        started = time.perf_counter()
        chunks = record(simulation, steps)
        if steps.start > 0:  # The first step compiles or loads kernels.
            timed_steps += len(steps) * len(chunks)
            seconds += time.perf_counter() - started
        for summariser, chunk in zip(running, chunks, strict=True):
            for watcher in (summariser.add, *watchers):
                watcher(chunk)
        collisions.update(zip(running, simulation.herds.worlds['collisions'].tolist(), strict=True))
        if until_success:
            left = [world for world, each in enumerate(running) if each.success_step is None]
            if not left:
                break
            if len(left) < len(running):
                simulation, running = simulation.only(left), [running[world] for world in left]
    rate = timed_steps / seconds if timed_steps else None
    return [summariser.summary(rate, collisions[summariser]) for summariser in summarisers]


def warm_up(scenario: Scenario) -> None:
    """Compile the kernels that a scenario needs, so that other processes find them cached."""
    Summariser(scenario)  # refuses a bad measure; a good one may not cope with a run of one step
    run_trial(dataclasses.replace(scenario, steps=1, measures=()))
