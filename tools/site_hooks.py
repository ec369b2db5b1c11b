"""MkDocs hooks for the two things that a Git host shows by itself, and a site does not.

A link to a file outside docs/ leads to a page that shows the file. A Mermaid diagram becomes a
picture, so that the site needs no script from the internet. After you change a diagram, draw its
picture with `./sheepdog exec python tools/site_hooks.py`, which needs npm and Chromium.
"""

import hashlib
import logging
import os
import re
import subprocess
import tarfile
import tempfile
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / 'docs'
_LINK = re.compile(r'(?<=\]\()(\.\./[^)#]+)[^)]*')
_DIAGRAM = re.compile(r'^```mermaid\n(.*?)^```', re.MULTILINE | re.DOTALL)
# A picture has to be strict XML, which Mermaid's text is not.
_RENDER = """async (text) => {
  document.body.innerHTML = (await mermaid.render('diagram', text)).svg;
  return new XMLSerializer().serializeToString(document.querySelector('svg'));
}"""


def _outside_file(page: Path, link: str) -> Path | None:
    target = (page.parent / link).resolve()
    return target if target.is_file() and DOCS not in target.parents else None


def _listing_of(file: Path) -> str:
    return f'source/{file.relative_to(ROOT)}.md'


def _picture_of(diagram: str) -> Path:
    """Name a picture after its diagram's text, so that an outdated one is never shown."""
    return DOCS / 'images' / f'diagram-{hashlib.sha256(diagram.encode()).hexdigest()[:8]}.svg'


def on_files(files: Files, config: MkDocsConfig) -> Files:
    linked = {
        file
        for page in DOCS.rglob('*.md')
        for link in _LINK.findall(page.read_text())
        if (file := _outside_file(page, link))
    }
    for file in sorted(linked):
        text = f'# {file.relative_to(ROOT)}\n\n````{file.suffix[1:]}\n{file.read_text()}````\n'
        files.append(
            File.generated(
                config, _listing_of(file), content=text, inclusion=InclusionLevel.NOT_IN_NAV
            )
        )
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    if page.file.generated_by:
        return markdown
    path = DOCS / page.file.src_uri

    def link(match: re.Match[str]) -> str:
        file = _outside_file(path, match[1])
        return os.path.relpath(DOCS / _listing_of(file), path.parent) if file else match[0]

    def picture(match: re.Match[str]) -> str:
        if not _picture_of(match[1]).exists():
            logging.getLogger('mkdocs').warning(
                '%s: a diagram has changed; run ./sheepdog exec python tools/site_hooks.py',
                page.file.src_uri,
            )
        return f'![A diagram]({os.path.relpath(_picture_of(match[1]), path.parent)})'

    return _DIAGRAM.sub(picture, _LINK.sub(link, markdown))


def draw_diagrams() -> None:
    from headless_view import chromium  # a build of the site needs no browser

    diagrams = [text for page in DOCS.rglob('*.md') for text in _DIAGRAM.findall(page.read_text())]
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        subprocess.run(['npm', 'pack', '--silent', 'mermaid@11'], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).glob('*.tgz'))) as package:
            script = package.extractfile('package/dist/mermaid.min.js')
            assert script is not None
            page = browser.new_page()
            page.add_script_tag(content=script.read().decode())
        for diagram in diagrams:
            _picture_of(diagram).write_text(page.evaluate(_RENDER, diagram) + '\n')
    for outdated in set(DOCS.glob('images/diagram-*.svg')) - set(map(_picture_of, diagrams)):
        outdated.unlink()


if __name__ == '__main__':
    draw_diagrams()
