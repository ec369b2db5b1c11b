"""The manual is true: its tables are current, its links lead somewhere, and its commands run.

A page's `./sheepdog` commands run in order in an empty folder, with fewer steps and trials. Above a
block, `<!-- file: NAME -->` saves it there, and `<!-- not run: REASON -->` leaves it out.

To save time, a command that is on several pages runs once, figures are built but not rendered,
and sweeps start no workers.
Only the first launch that records starts its nodes, and later ones get a copy of its bag. They
stop after their plan and the first steps of their rules. The tests of launches cover the rest.
"""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from sheepdog_bringup.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob('*.md')), *sorted(ROOT.glob('docs/**/*.md'))]
BLOCK = re.compile(
    r'^(?:<!-- (file|not run): ([^\n]*) -->\n)?```(\w*)\n(.*?)^```', re.MULTILINE | re.DOTALL
)
RUN = ('analyze', 'benchmark', 'launch', 'replay', 'sweep', 'trial', 'tune')
STEPS = 'steps=12'
FEWER = {
    'benchmark': ('--task=paper', '--baseline=center'),
    'tune': ('--candidates=1', '--test-trials=1'),
}


def shortened(words):
    command = words[0]
    if command == 'launch':
        added = [f'set:={STEPS}', 'hold:=false', 'view:=false', 'rate:=0']
        end = words.index('--ros-args') if '--ros-args' in words else len(words)
        return [*words[:end], *added, *words[end:]]
    if command == 'sweep':
        return [*words, '--set', STEPS, '--trials', '1', '--workers', '1']
    if command in FEWER:
        fewer = () if '--task' in words else FEWER[command]
        return [*words, '--set', STEPS, '--trials=1', '--workers=1', *fewer]
    if command == 'replay':
        return [*words, '--rate', '0']
    return [*words, '--set', STEPS] if command == 'trial' else words


def steps_of(page):
    """Yield (file name, text) for each file to save, and (None, words) for each command."""
    for mark, name, language, text in BLOCK.findall(page.read_text()):
        if mark == 'file':
            yield name, text
        elif language == 'sh' and not mark:
            for line in text.replace('\\\n', ' ').splitlines():
                words = shlex.split(line, comments=True)
                if words[:1] == ['./sheepdog'] and words[1] in RUN:
                    yield None, words[1:]


def steps_by_page():
    """Give each page its steps, without the commands that an earlier page has too."""
    seen = set()
    for page in PAGES:
        steps, files = [], ()
        for name, content in steps_of(page):
            if name:
                files += (name, content)
            elif (key := (files, *content)) in seen:
                continue
            else:
                seen.add(key)
            steps.append((name, content))
        if steps:
            yield pytest.param(steps, id=str(page.relative_to(ROOT)))


def anchors_of(page):
    headings = re.findall(r'^#+ (.*)', BLOCK.sub('', page.read_text()), re.MULTILINE)
    return {re.sub(r'[^\w -]', '', heading.lower()).replace(' ', '-') for heading in headings}


@pytest.fixture(scope='module')
def first_bag(tmp_path_factory):
    """Where the first bag is kept, once a page has recorded one."""
    return tmp_path_factory.mktemp('manual') / 'bag'


def run_command(words, first_bag):
    bags = [word.removeprefix('record:=') for word in words if word.startswith('record:=')]
    starts_nodes = bags and not first_bag.exists()
    with pytest.MonkeyPatch.context() as patch:
        if not starts_nodes:
            patch.setattr('sheepdog_bringup.commands.launch.supervise', lambda _: 0)
        assert main(shortened(words)) == 0, shlex.join(words)
    if starts_nodes:
        shutil.copytree(bags[0], first_bag)
    elif bags:
        shutil.copytree(first_bag, bags[0], dirs_exist_ok=True)


@pytest.mark.usefixtures('blank_figures', 'trials_run')
@pytest.mark.parametrize('steps', list(steps_by_page()))
def test_the_commands_run(steps, first_bag, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ('config', 'examples'):
        Path(folder).symlink_to(ROOT / folder)
    for name, content in steps:
        if name:
            Path(name).write_text(content)
        else:
            run_command(content, first_bag)


def test_the_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r'\]\((?!http)([^)]+)\)', BLOCK.sub('', page.read_text())):
            path, _, anchor = link.partition('#')
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f'{page.relative_to(ROOT)}: {link}')
    assert broken == []


def test_the_index_links_to_every_page():
    index = (ROOT / 'docs/index.md').read_text()
    pages = [str(page.relative_to(ROOT / 'docs')) for page in ROOT.glob('docs/*/*.md')]
    assert [page for page in pages if f']({page})' not in index] == []


def test_the_reference_tables_are_current():
    refreshed = runpy.run_path(str(ROOT / 'tools' / 'reference.py'))['refreshed']
    stale = [page.name for page in PAGES if refreshed(page.read_text()) != page.read_text()]
    assert stale == [], 'run: ./sheepdog exec python tools/reference.py'
