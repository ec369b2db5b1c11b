"""The result of one run or of several, in a few sentences."""

import math
from collections.abc import Sequence

from sheepdog_core.wording import counted, listed
from sheepdog_lab.measures.outcome.rule import rule_text
from sheepdog_lab.measures.summary_text import CAUSES, as_text, outcome_text
from sheepdog_lab.runs.comparison import common_unit
from sheepdog_lab.runs.run import Run

_MOST_NAMED = 3


def rule_of(run: Run) -> str | None:
    rules = dict.fromkeys(rule_text(each, run.summary['sheep']) for _, each in run.goals)
    return listed(rules, 3) or None


def finding_of(run: Run) -> str:
    summary, time = run.summary, run.series.time
    if summary['success']:
        seconds = as_text(float(time[summary['success_step']]))
        inside = f'{run.series.inside[summary["success_step"]]:,.0f} of {summary["sheep"]:,} sheep'
        text = f'{outcome_text(summary).capitalize()}, after {seconds} s, with {inside} inside.'
    elif summary['success'] is None:
        text = _unjudged(run)
    else:
        reason = f', as {CAUSES[summary["failure"]]}' if summary['failure'] else ''
        text = f'{outcome_text(summary).capitalize()}{reason}. {_shortfall(run)}'
    if run.goals:
        text += f' The rule asks for {rule_of(run)}.'
    return f'{text} The run was disturbed, as the notes below say.' if run.disturbances else text


def comparison_finding(runs: Sequence[Run], labels: Sequence[str]) -> str:
    pairs = list(zip(runs, labels, strict=True))
    judged = [(run, label) for run, label in pairs if run.summary['success'] is not None]
    won = [(run, label) for run, label in judged if run.summary['success']]
    if not judged:
        text = 'No run has a goal of known size, so none can succeed or fail.'
        best = _best(pairs, 'guidance_distance') or _best(pairs, 'cohesion')
        return f'{text} {best}'.strip()
    of_all = counted(len(judged), 'run') + (' with a goal' if len(judged) < len(runs) else '')
    if not won:
        text = f'None of the {of_all} succeeded' if len(judged) > 1 else f'{judged[0][1]} failed'
        text += ', and no herd arrived.' if all(_never_arrived(run) for run, _ in judged) else '.'
        return f'{text} {_best(pairs, "guidance_distance")}'.strip()
    times = sorted((run.seconds_at(run.summary['success_step']), label) for run, label in won)
    winners = [f'{label} after {as_text(seconds)} s' for seconds, label in times]
    text = f'{len(won):,} of {of_all} succeeded: {_joined(winners)}.'
    lost = [
        f'{label} ({run.summary["failure"]})' if run.summary['failure'] else label
        for run, label in judged
        if not run.summary['success']
    ]
    return f'{text} Failed: {_joined(lost)}.' if lost else text


def _joined(texts: Sequence[str]) -> str:
    rest = len(texts) - _MOST_NAMED
    return '; '.join([*texts[:_MOST_NAMED], f'and {rest:,} more'] if rest > 0 else texts)


def _length(run: Run, key: str) -> str:
    return f'{as_text(run.summary[key])} {run.axis_unit}'.replace("the file's unit", 'units')


def _never_arrived(run: Run) -> bool:
    return 'arrival_step' in run.measured and run.summary['arrival_step'] is None


def _shortfall(run: Run) -> str:
    goal, reached = run.scenario.goal, run.summary.get('waypoints_reached', math.inf)
    if (step := run.summary.get('task_lost_step')) is not None:
        return f'That was at step {step:,}.'
    if reached < len(goal.waypoints):
        return f'The herd reached {reached:,} of {counted(len(goal.waypoints), "waypoint")}.'
    summary, most = run.summary, int(max(run.series.inside[run.series.inside > 0], default=0))
    where = 'the two goals' if goal.second else 'the goal'
    inside = f'At most {most:,} of {summary["sheep"]:,} sheep were inside {where} at once'
    text = inside if most else 'No sheep ever arrived'
    if _never_arrived(run) and summary['guidance_distance'] is not None:
        nearest = _length(run, 'guidance_distance')
        text += f", and the herd's centre came no nearer to the goal than {nearest}"
    return f'{text}.'


def _unjudged(run: Run) -> str:
    summary = run.summary
    text = f'For {as_text(float(run.series.time[-1]))} s, the sheep kept a mean distance of '
    text += f"{_length(run, 'cohesion')} from the herd's centre"
    if summary['sheep_speed'] is not None:
        text += f', and moved at {_length(run, "sheep_speed")} per second'
    if summary['guidance_distance'] is None:
        return f'{text}. There is no goal, so the run can neither succeed nor fail.'
    return (
        f'{text}. The centre came within {_length(run, "guidance_distance")} of the goal, whose '
        'size is unknown, so the run can neither succeed nor fail.'
    )


def _best(pairs: Sequence[tuple[Run, str]], key: str) -> str:
    """Name the best run by a length, if the runs' units can be compared."""
    unit, factors = common_unit([run for run, _ in pairs])
    lengths = [
        (run.summary[key] * factor, label)
        for (run, label), factor in zip(pairs, factors, strict=True)
        if run.summary[key] is not None
    ]
    if len(lengths) < 2 or any(math.isnan(length) for length, _ in lengths):
        return ''
    length, label = min(lengths)
    what = 'The tightest herd' if key == 'cohesion' else 'The nearest to the goal'
    value = f'{as_text(length)} {unit}'.replace("the file's unit", 'units')
    return f'{what} was that of {label}, with a {key.replace("_", " ")} of {value}.'
