"""The module of release 0.1, which has moved."""

from sheepdog_lab.trials.simulation import *  # noqa: F403
