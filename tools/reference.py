"""Write the manual's reference tables from the schema, the launch arguments and the messages.

Run it with `./sheepdog exec python tools/reference.py`. In a page, the table NAME stands between
the lines `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from hw_bridge import roster
from sheepdog_bringup.plan.arguments import describe_arguments
from sheepdog_core.agents.plugins import installed, load_plugin
from sheepdog_core.files.shipped import data_directory
from sheepdog_core.herd import DOG, KIND_NAMES, SHEEP
from sheepdog_core.loading.reference import allowed_values, plugin_settings, unit_name
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import REQUIRED, Setting, as_plain_data, walk

DOCS = Path(__file__).parents[1] / 'docs'
_BLOCK = re.compile(r'(<!-- generated: (.+?) -->\n).*?(<!-- end -->)', re.DOTALL)


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    lines = [names, ['---'] * len(names), *rows]
    return ''.join(
        '| ' + ' | '.join(c.replace('|', r'\|') for c in line) + ' |\n' for line in lines
    )


def _default(declared: Setting) -> str:
    if declared.default is REQUIRED:
        return 'required'
    return f'`{json.dumps(as_plain_data(declared.default))}`'


def settings_table(settings: Iterable[tuple[str, Setting]]) -> str:
    rows = (
        (
            f'`{key}`',
            _default(declared),
            unit_name(declared.unit),
            allowed_values(declared),
            declared.description,
        )
        for key, declared in settings
    )
    return table(('Key', 'Default', 'Unit', 'Allowed', 'Meaning'), rows)


def plugin_keys() -> str:
    sections = []
    for kind in (SHEEP, DOG):
        for name, entry in installed(kind).items():
            plugin = load_plugin(kind, name)
            if plugin.section == name and entry.module.startswith(f'{KIND_NAMES[kind]}_agent.'):
                about = (plugin.behaviour.__doc__ or '').partition('\n')[0]
                keys = settings_table(plugin_settings(kind, plugin))
                sections.append(f'### `{KIND_NAMES[kind]}.{name}`\n\n{about}\n\n{keys}')
    return '\n'.join(sections)


def roster_keys() -> str:
    sections = {
        '': roster.Roster,
        'radios.N.': roster.Radio,
        'robots.NAME.': roster.Entry,
        'robots.NAME.calibration.': roster.Calibration,
        'motion_capture.': roster.MotionCapture,
        'camera.': roster.Camera,
        'types.NAME.': roster.RobotType,
    }
    return settings_table(row for key, section in sections.items() for row in walk(section, key))


def launch_arguments() -> str:
    rows = ((f'`{name}:=`', about) for name, about in describe_arguments().items())
    return table(('Argument', 'Meaning'), rows)


def interfaces() -> str:
    files = sorted(data_directory('messages').glob('[ms][sr][gv]/*.*'))
    return '\n'.join(f'### {path.name}\n\n```text\n{path.read_text()}```\n' for path in files)


TABLES = {
    'scenario keys': lambda: settings_table(walk(Scenario)),
    'plug-in keys': plugin_keys,
    'roster keys': roster_keys,
    'launch arguments': launch_arguments,
    'interfaces': interfaces,
}


def refreshed(page: str) -> str:
    return _BLOCK.sub(lambda block: f'{block[1]}\n{TABLES[block[2]]()}\n{block[3]}', page)


if __name__ == '__main__':
    for path in DOCS.rglob('*.md'):
        path.write_text(refreshed(path.read_text()))
