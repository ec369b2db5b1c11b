"""An agent's steps, from a bag."""

from pathlib import Path

import numpy as np

from sheepdog_core.agents.batch import Agents
from sheepdog_core.errors import InputError
from sheepdog_core.herd import DOG, agent_name
from sheepdog_core.loading import scenario_from_json
from sheepdog_core.loading.changes import runnable
from sheepdog_core.scenario import Scenario
from sheepdog_lab.io.bags.decoding import decode
from sheepdog_lab.io.bags.reader import Bag
from sheepdog_lab.io.bags.run_index import RunIndex
from sheepdog_lab.runs.agent_history import AgentStep, Steps
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.external import PROVENANCE_KEY
from sheepdog_ros.graph.messages import explanation_from_message, percepts_from_message
from sheepdog_ros.graph.task_states import WithTask


def recorded_steps(path: Path, run: int, kind: int, number: int) -> Steps:
    """The memory is that of an installed rule, for as long as it is fed every percept."""
    wanted = (topics.PERCEPT, topics.COMMAND, topics.EXPLANATION, topics.DOG_TASK)
    names = {f'/{agent_name(kind, number)}/{topic}': topic for topic in wanted}
    agents: Agents | None = None

    def describe() -> AgentStep:
        twist, told = messages.get(topics.COMMAND), messages.get(topics.EXPLANATION)
        twist = getattr(twist, 'twist', twist)
        command = twist and np.array([twist.linear.x, twist.linear.y, twist.angular.z])
        explanation = explanation_from_message(told) if told else None
        if agents is None:
            return AgentStep(percept, None, command, explanation)
        memory = agents.memory[0].copy()
        return AgentStep(percept, memory, command, explanation or agents.explain(percept))

    with Bag(path) as bag:
        index, revision, provenance = RunIndex(bag, run), None, bag.provenance()
        # On robots an agent may skip a percept, and an external one has another rule.
        is_known = provenance.get('launch', {}).get('backend') == 'sim'
        is_known &= agent_name(kind, number) not in provenance.get(PROVENANCE_KEY, ())
        for count, (state, held) in enumerate(index.frames(0)):
            messages = {names[t.name]: decode(t, data) for t, data in held if t.name in names}
            is_whole = bool(messages.get(topics.PERCEPT)) and state.revision in index.revisions
            is_known &= is_whole and state.step == count
            if not is_whole:
                continue
            if revision != state.revision:
                revision = state.revision
                text = decode(index.topics[topics.SCENARIO], index.revisions[revision]).json
                scenario = scenario_from_json(text, plugins=False)
                agents = _configured(agents, scenario, kind, number) if is_known else None
                is_known = agents is not None
            sensed, task = messages[topics.PERCEPT], messages.get(topics.DOG_TASK)
            if kind == DOG and scenario.goal.is_judged and not task:
                is_known = False
                continue
            sensed = WithTask(sensed, (task.stage, task.verdict)) if task else sensed
            percept = percepts_from_message(sensed, number, scenario.seed)
            agents = agents if is_known else None
            if agents:
                agents.act(percept)
            yield state.step, describe


def _configured(agents: Agents | None, recorded: Scenario, kind: int, number: int) -> Agents | None:
    try:
        scenario = runnable(recorded, {'measures': []})
    except InputError:  # A bag may not choose a file to run.
        return None
    agents = agents or Agents(scenario, kind, 1, number)
    agents.configure(scenario)
    return agents
