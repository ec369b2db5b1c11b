"""The module of release 0.1, which has moved."""

from sheepdog_core.agents.percepts import *  # noqa: F403
