"""Find the files that ship with sheepdog, however it was installed."""

import os
from collections.abc import Iterator
from pathlib import Path

# For each name: its place in a checkout, and under the `share` folder of a colcon install.
_PLACES = {
    'config': ('config', 'sheepdog_bringup/config'),
    'firmware': ('firmware', 'hw_bridge/firmware'),
    'launch': ('launch', 'sheepdog_bringup/launch'),
    'messages': ('src/sheepdog_msgs', 'sheepdog_msgs'),
}


def data_directory(name: str) -> Path:
    """The folder 'config', 'firmware', 'launch' or 'messages' (which holds msg/ and srv/)."""
    for folder in _candidates(name):
        if folder.is_dir():
            return folder
    raise FileNotFoundError(
        f"sheepdog's {name} folder is not installed: build the whole workspace, and source it"
    )


def _candidates(name: str) -> Iterator[Path]:
    in_checkout, in_share = _PLACES[name]
    package = Path(__file__).resolve().parents[1]
    if (package.parent / 'package.xml').is_file():
        yield package.parents[2] / in_checkout
    yield package / 'share' / name  # pip
    for prefix in filter(None, os.environ.get('AMENT_PREFIX_PATH', '').split(os.pathsep)):
        yield Path(prefix, 'share', in_share)
