"""Run a sheep model, a dog strategy or a sensor for some agents."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

from sheepdog_core.agents.behaviour import Component
from sheepdog_core.agents.plugins import FAILURES, describe_failure, make_plugin
from sheepdog_core.arrays import Records
from sheepdog_core.errors import RunError, SheepdogError
from sheepdog_core.herd import DOG
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.sealed import sealed

Plugin = TypeVar('Plugin', bound=Component)


class Host(Generic[Plugin]):
    """Holds a plug-in with its parameters and its agents' memory, and names it if it fails."""

    plugin: Plugin
    parameters: Any
    memory: Records
    name = ''

    def load(self, kind: int, name: str, scenario: Scenario, agents: int, own: Any = None) -> None:
        """Take up a plug-in, or its new parameters. Memory is kept, unless it is another one.

        Where several of a kind run together, give its `own` parameters.
        """
        try:
            plugin = make_plugin(kind, name)
            is_same = name == self.name and type(plugin) is type(self.plugin)
            plugin = self.plugin if is_same else plugin
            known = sealed(scenario) if kind == DOG and scenario.dog.sealed else scenario
            self.parameters = plugin.prepare(own or scenario.parameters.get(kind), known)
            self.memory = self.memory if is_same else np.zeros(agents, plugin.Memory)
        except (SheepdogError, MemoryError):
            raise
        except FAILURES as error:
            raise RunError(f'{name} failed: {describe_failure(error)}') from error
        self.name, self.plugin = name, plugin

    def call(self, method: Callable[[Any, Records, Any], Any], given: Any, memory: Records) -> Any:
        """Call a method of the plug-in for some of the agents. Any thread may do so."""
        try:
            return method(given, memory, self.parameters)
        except FAILURES as error:
            raise RunError(f'{self.name} failed: {describe_failure(error)}') from error
