# The scenario `follow`.
extends: follow
ranges:
  sheep.count: [15, 32]
  sheep.zones.escape_gain: [3e5, 5e5]
  sheep.zones.cohesion_gain: [1.5, 2.5]
  dog.positions: [[[-900, -900]], [[900, -600]]]
  goal.position: [[-800, -600], [-300, 600]]
  goal.velocity: [[-1.8, -1.4], [-0.8, 1.4]]
