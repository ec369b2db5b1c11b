"""How colcon builds sheepdog_emulation."""

from pathlib import Path

from setuptools import find_packages, setup

NAME = 'sheepdog_emulation'
NODES = sorted(module.stem for module in Path(NAME).glob('*_node.py'))

setup(
    name=NAME,
    version='0.1.0',
    packages=find_packages(include=[NAME, f'{NAME}.*']),
    package_data={NAME: ['py.typed']},
    data_files=[
        ('share/ament_index/resource_index/packages', [f'resource/{NAME}']),
        (f'share/{NAME}', ['package.xml']),
    ],
    extras_require={'test': ['pytest']},
    entry_points={
        'console_scripts': [f'{node} = {NAME}.{node}:main' for node in NODES],
    },
)
