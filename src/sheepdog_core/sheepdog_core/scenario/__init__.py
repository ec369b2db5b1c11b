"""The keys of a scenario. `sheepdog_core.loading` makes one from files and overrides."""

from sheepdog_core.scenario.schema import Scenario

__all__ = ['Scenario']
