"""How colcon builds each Python package. Its own setup.py only runs this file.

The version and the entry points come from pyproject.toml, so that pip and colcon agree.
"""

import sys
from pathlib import Path

from setuptools import find_packages, setup

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

NAME = next(Path('resource').iterdir()).name
PROJECT = tomllib.loads((Path(__file__).parents[1] / 'pyproject.toml').read_text('utf-8'))[
    'project'
]
NODES = {node.stem: f'{NAME}.{node.stem}:main' for node in sorted(Path(NAME).glob('*_node.py'))}
GROUPS = {'console_scripts': PROJECT['scripts'] | NODES, **PROJECT['entry-points']}
# share/ links to folders at the repository's root. Naming them as ../../ would make
# `colcon build --symlink-install` write outside its build folder.
SHARED = [
    (str(Path('share', NAME, *file.parts[1:-1])), [str(file)])
    for link in Path().glob('share/*')
    for file in sorted(link.rglob('*'))
    if file.is_file() and not {'__pycache__', 'build'} & set(file.parts)
]

setup(
    name=NAME,
    version=PROJECT['version'],
    packages=find_packages(include=[NAME, f'{NAME}.*']),
    package_data={NAME: ['py.typed', '**/*.cmake', 'static/**/*', '**/templates/**/*']},
    data_files=[
        ('share/ament_index/resource_index/packages', [f'resource/{NAME}']),
        (f'share/{NAME}', ['package.xml']),
        *SHARED,
    ],
    extras_require={'test': ['pytest']},
    entry_points={
        group: [f'{name} = {path}' for name, path in entries.items() if path.startswith(f'{NAME}.')]
        for group, entries in GROUPS.items()
    },
)
