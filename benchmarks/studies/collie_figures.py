"""Draw the pictures of docs/explanation/collie.md, and print its tables from docs/data/collie/."""

import math

import numpy as np
import pandas as pd
import shapely
from collie_trials import DATA, HELD, HERDS, RIVALS, TEAMS
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from task_variants import TASKS, load_task

from dog_agent.beliefs.senses import HIDDEN
from occlusion_sim.simulation import Simulation
from sheepdog_core.arena import arena_of
from sheepdog_core.arena.goal import goal_shape
from sheepdog_lab.reports.page import figure_style

IMAGES = DATA.parents[1] / 'images'
SNAPSHOTS = {'wall': 330, 'pen': 900, 'lama': 420}  # the step at which each task is drawn
TRAIL = 150  # steps


def read(study: str) -> pd.DataFrame:
    """A trial that fails counts as endless, so that it still counts towards a median."""
    return pd.read_csv(DATA / f'{study}.csv').fillna({'success_step': math.inf})


def outcome(trials: pd.DataFrame) -> str:
    steps = trials.success_step
    median = f'{steps.median():,.0f}' if steps.median() < math.inf else '–'
    return f'{np.isfinite(steps).sum()} of {len(steps)} | {median}'


def print_tables() -> None:
    ours, rivals, ablation = read('tasks'), read('rivals'), read('ablation')
    for task in TASKS:
        runs, rival = ours[ours.task == task], rivals[rivals.task == task]
        ends = runs.inside_goal_fraction.dropna()
        cells = outcome(runs[~runs.varied]), outcome(runs[runs.varied])
        cells += (
            f'{(ends >= HELD - 1e-9).sum()} of {len(ends)}',
            f'`{RIVALS[task]}`',
            outcome(rival),
        )
        print(f'| `{task}` |', ' | '.join(cells), '|')
    print('\nflash slots:', outcome(read('slots')), end='\n\n')
    for factor, runs in read('scales').groupby('factor'):
        print(f'herding-2 times {factor:g}:', outcome(runs))
    for dog, runs in read('fields').groupby('dog'):
        print('random fields:', dog, outcome(runs))
    for (key, task), runs in ablation.groupby(['without', 'task']):
        held = runs.settled_inside_fraction.mean()
        print(f'| `{key}` | `{task}` | {outcome(runs)} | {held:.1%} |')


def draw_snapshot(axes: Axes, task: str, step: int) -> None:
    scenario = load_task(task, {'dog.strategy': 'collie'}, varied=False)
    simulation, count, trail = Simulation(scenario), scenario.sheep.count, []
    for _ in range(step):
        simulation.step()
        trail.append(simulation.herd.positions[count:].copy())
    arena, places = arena_of(scenario), simulation.herd.positions
    goal = goal_shape(scenario, scenario.goal.position)
    for shape, colour in ((goal, '#cde8d5'), (arena.solids, '0.35')):
        for part in shapely.get_parts(shape):
            axes.fill(*part.exterior.xy, color=colour)
    axes.plot(*places[:count].T, 'o', color='0.2', markersize=2.5, label='sheep')
    axes.plot(*np.moveaxis(trail[-TRAIL:], 2, 0), color='C1', linewidth=0.6)
    axes.plot(*places[count:].T, '^', color='C1', label='dog')
    dogs = simulation.dogs.memory
    tracks = dogs['herd']['tracks'][0]
    hidden = tracks[tracks['status'] == HIDDEN]
    label = 'where dog 0 believes hidden sheep are'
    axes.plot(hidden['x'], hidden['y'], 'o', color='C0', fillstyle='none', label=label)
    axes.plot(dogs['station_x'], dogs['station_y'], 'x', color='C3', label='station')
    for dog, place in zip(dogs, places[count:], strict=True):
        if dog['target'] >= 0:
            style = {'fill': False, 'color': 'C1', 'linestyle': ':', 'label': 'flight distance'}
            axes.add_patch(Circle(place, dog['flight']['reach'], **style))
    axes.set(title=f'{task}, step {step}', xticks=[], yticks=[])
    axes.set_aspect('equal', 'datalim')


def snapshots() -> Figure:
    figure = Figure(figsize=(9.5, 3.7))
    for axes, (task, step) in zip(figure.subplots(1, 3), SNAPSHOTS.items(), strict=True):
        draw_snapshot(axes, task, step)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc='outside lower center', ncols=len(labels))
    return figure


def least_teams() -> Figure:
    shares = read('teams').groupby(['dog', 'sheep', 'dogs']).inside_goal_fraction.mean()
    enough = shares[shares >= HELD - 1e-9].reset_index()
    figure = Figure(figsize=(5.0, 3.2))
    axes = figure.subplots()
    for dog, teams in enough.groupby('dog'):
        least = teams.groupby('sheep').dogs.min().reindex(HERDS)
        (line,) = axes.plot(HERDS, least, 'o-', label=dog)
        if beyond := least.index[least.isna()].tolist():
            label = f'{dog}: more than {TEAMS[-1]}'
            axes.plot(beyond, [TEAMS[-1]] * len(beyond), '^', color=line.get_color(), label=label)
    axes.set(xlabel='targets', ylabel=f'least team that holds {HELD:.0%}', ylim=(0, None))
    axes.legend()
    return figure


@figure_style()
def main() -> None:
    print_tables()
    for name, figure in {'collie': snapshots(), 'collie-teams': least_teams()}.items():
        figure.savefig(IMAGES / f'{name}.png', dpi=130)


if __name__ == '__main__':
    main()
