"""Find the files that ship with sheepdog, however it was installed."""

import os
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
    in_checkout, in_share = _PLACES[name]
    package = Path(__file__).resolve().parents[1]
    is_checkout = package.with_name('package.xml').is_file()
    checkout = [package.parents[2] / in_checkout] if is_checkout else []
    prefixes = filter(None, os.environ.get('AMENT_PREFIX_PATH', '').split(os.pathsep))
    colcon = [Path(prefix, 'share', in_share) for prefix in prefixes]
    for folder in (*checkout, package / 'share' / name, *colcon):  # Pip has the one in the middle.
        if folder.is_dir():
            return folder
    raise FileNotFoundError(
        f"sheepdog's {name} folder is not installed: build the whole workspace, and source it"
    )
