"""The process of the recorder."""

import dataclasses
import json

from sheepdog_bringup.plan.agents import step_topics
from sheepdog_bringup.plan.parts import Launch, Process
from sheepdog_core.files.outputs import check_output
from sheepdog_lab.bags.provenance import describe_software
from sheepdog_lab.bags.writer import refuse_existing


def recording_processes(launch: Launch) -> list[Process]:
    arguments = launch.arguments
    assert arguments.record
    refuse_existing(arguments.record)
    check_output(arguments.record, filter(None, [arguments.summary]))
    provenance = describe_software(launch.scenario) | {
        'launch': dataclasses.asdict(arguments),
        'seed': launch.scenario.seed,
        'tags': launch.scenario.tags,
    }
    file = launch.folder / 'provenance.json'
    file.write_text(json.dumps(provenance, default=str), encoding='utf-8')
    options = [f'--folder={arguments.record}', f'--provenance={file}']
    if arguments.backend == 'sim':
        options += [f'--step-topic={name}' for name in step_topics(launch)]
    else:
        options.append('--bag-per-run')
    return [
        Process(
            'recorder', 'sheepdog_lab', 'recorder_node', tuple(options), follows=True, saves=True
        )
    ]
