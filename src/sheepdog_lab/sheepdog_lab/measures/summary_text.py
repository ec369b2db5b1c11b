"""Summaries and their values, laid out for people and as JSON."""

import json
from collections.abc import Sequence
from typing import Any

from sheepdog_lab.measures.disturbances.records import ENDED_EARLY, SUMMARY_KEY
from sheepdog_lab.measures.outcome.failure import FAILURES
from sheepdog_lab.measures.outcome.success import OUTCOME_KEYS
from sheepdog_lab.measures.summary import Summary

CAUSES = FAILURES | {ENDED_EARLY: 'the run or its recording stopped before the last step'}

_FIRST_KEYS = ('steps', 'sheep', 'dogs', 'seed', *OUTCOME_KEYS)


def as_text(value: object) -> str:
    """Write a table's cell: a float to four digits, and a dash for what does not apply."""
    if value is None or value != value:  # noqa: PLR0124
        return '–'
    if isinstance(value, float):
        return f'{value:,.0f}' if 1000 <= abs(value) < 1e12 else f'{value:.4g}'
    return value if isinstance(value, str) else str(value)


def summary_rows(summaries: Sequence[Summary]) -> list[list[Any]]:
    """Return a row for each key: its name, then its value in each summary."""
    present = dict.fromkeys(key for summary in summaries for key in summary)
    keys = [key for key in present if key not in ('format_version', SUMMARY_KEY)]
    keys.sort(key=lambda key: key not in _FIRST_KEYS)
    rows = [[key.replace('_', ' '), *(_cell(each.get(key)) for each in summaries)] for key in keys]
    if any(SUMMARY_KEY in summary for summary in summaries):
        rows.append(['disturbed', *('yes' if SUMMARY_KEY in each else 'no' for each in summaries)])
    return rows


def _cell(value: Any) -> Any:
    return ('yes' if value else 'no') if isinstance(value, bool) else value


def outcome_text(summary: Summary) -> str:
    """Say how a run went, as in `failed: split`, or nothing if it could not be judged."""
    if summary['success']:
        return f'success at step {summary["success_step"]:,}'
    if summary['success'] is None:
        return ''
    if summary['failure'] == ENDED_EARLY:
        return f'{ENDED_EARLY}, without success'
    return f'failed: {summary["failure"]}' if summary['failure'] else 'failed'


def remarks(summary: Summary, prefix: str = '') -> str:
    """Write a line on how a run failed, and one on each disturbance."""
    failure = summary.get('failure')
    causes = [f'{failure}: {CAUSES[failure]}'] if failure in CAUSES else []
    return ''.join(f'  {prefix}{text}\n' for text in (*causes, *summary.get(SUMMARY_KEY, ())))


def in_columns(rows: Sequence[Sequence[object]]) -> str:
    cells = [list(map(as_text, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ''.join('  '.join(map(str.ljust, row, widths)).rstrip() + '\n' for row in cells)


def summary_as_text(summary: Summary) -> str:
    return in_columns(summary_rows([summary])) + remarks(summary)


def as_json(data: object) -> str:
    return json.dumps(data, indent=2) + '\n'
