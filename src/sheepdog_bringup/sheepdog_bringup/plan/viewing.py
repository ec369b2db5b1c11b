"""The process of the browser view."""

from sheepdog_bringup.plan.parts import Launch, Process
from sheepdog_viewer.web.address import wanted_address


def viewer_process(*options: str) -> Process:
    """Plan the viewer. Without `options` it runs no plug-in file, as a replay needs."""
    wanted_address()  # a bad one is refused before anything starts
    return Process('viewer', 'sheepdog_viewer', 'viewer_node', options, expendable=True)


def viewing_processes(launch: Launch) -> list[Process]:
    sheep, dog = launch.scenario.sheep, launch.scenario.dog
    return [viewer_process(f'--sheep-model={sheep.model}', f'--dog-strategy={dog.strategy}')]
