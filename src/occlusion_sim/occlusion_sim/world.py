"""The module of release 0.1, which has moved."""

from occlusion_sim.physics.world import *  # noqa: F403
