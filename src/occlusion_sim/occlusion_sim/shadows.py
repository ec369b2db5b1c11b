"""The module of release 0.1, which has moved."""

from occlusion_sim.sensing.shadows import *  # noqa: F403
