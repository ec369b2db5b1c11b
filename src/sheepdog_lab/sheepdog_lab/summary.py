"""The module of release 0.1, which has moved."""

from sheepdog_lab.measures.summary import *  # noqa: F403
