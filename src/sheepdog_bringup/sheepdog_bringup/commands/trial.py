"""Run a scenario without ROS, at compiled speed, and print its summary."""

import argparse
import dataclasses
import sys
from contextlib import ExitStack
from pathlib import Path

from occlusion_sim.physics.placement import place_herd
from sheepdog_bringup.compiling import compile_rules
from sheepdog_bringup.interrupts import ending_at_once
from sheepdog_bringup.run_options import add_run_options, check_outputs, film, writing_tracks
from sheepdog_bringup.scenario_options import add_scenario_options, overrides_of
from sheepdog_core.errors import InputError
from sheepdog_core.files.outputs import check_plot_format
from sheepdog_core.loading import load_scenario
from sheepdog_core.loading.reference import value_at
from sheepdog_core.scenario import Scenario
from sheepdog_core.wording import say
from sheepdog_lab.frames import ThinnedTracks, Watcher
from sheepdog_lab.measures.plugins.loading import given_measures
from sheepdog_lab.measures.summary_text import as_json, summary_as_text
from sheepdog_lab.progress import progress_bar
from sheepdog_lab.runs.from_trial import run_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_options(parser, "fixes everything that is random (default: the scenario's)")
    add = parser.add_argument
    add('--plot', type=Path, metavar='FILE.png', help='draw the tracks (or .pdf, .svg)')
    add('--preview', type=Path, metavar='FILE.png', help='only draw the arena, starts and goal')
    add_run_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with ending_at_once():
        scenario = load_scenario(arguments.scenario, overrides_of(arguments.set, arguments.seed))
    if added := given_measures(arguments.measure):
        scenario = dataclasses.replace(scenario, measures=(*scenario.measures, *added))
    _check_outputs(arguments)
    for key in scenario.ranges:
        say(f'seed {scenario.seed} draws {key}={value_at(scenario.document, key)}')
    if arguments.preview:
        _preview(scenario, arguments.preview)
        return 0
    compile_rules(scenario)
    drawn = ThinnedTracks()
    with ExitStack() as stack:
        bar = stack.enter_context(progress_bar(scenario.steps + 1, 'step'))
        watchers: list[Watcher] = [lambda chunk: bar.update(len(chunk))]
        if arguments.tracks:
            writer = writing_tracks(arguments.tracks, scenario.units.length)
            watchers.append(stack.enter_context(writer))
        if arguments.plot:
            watchers.append(drawn.add)
        simulated = run_of(scenario, arguments.scenario, watchers, keep=bool(arguments.video))
    if arguments.plot:
        from sheepdog_lab.reports.page import save_figure  # Matplotlib is slow to load
        from sheepdog_lab.reports.track_plot import track_figure

        save_figure(track_figure(drawn.tracks(), scenario), arguments.plot)
    summary = simulated.summary
    sys.stdout.write(as_json(summary) if arguments.json else summary_as_text(summary))
    sys.stdout.flush()
    if arguments.video:
        film(simulated, arguments)
    return 0


def _preview(scenario: Scenario, path: Path) -> None:
    """Draw before the starts are checked, so that the picture shows why one is refused."""
    from sheepdog_lab.reports.page import save_figure  # Matplotlib is slow to load
    from sheepdog_lab.reports.preview import preview_figure

    save_figure(preview_figure(scenario), path)
    say(f'wrote {path}')
    place_herd(scenario)


def _check_outputs(arguments: argparse.Namespace) -> None:
    for option in ('json', 'tracks', 'plot', 'video', 'measure') if arguments.preview else ():
        if getattr(arguments, option):
            raise InputError(f'--{option}: needs a run, and --preview makes none; give one of them')
    if picture := arguments.plot or arguments.preview:
        check_plot_format(picture)
    check_outputs(arguments, [Path(arguments.scenario)], picture)
