"""How colcon builds sheepdog_core."""

from setuptools import find_packages, setup

NAME = 'sheepdog_core'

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
)
