"""The module of release 0.1, which has moved."""

from sheepdog_lab.learning.environment import *  # noqa: F403
