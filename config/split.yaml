# Two dogs divide a flock that runs together: a third of it belongs in the second goal.
# Lengths are in metres, and speeds in metres per step of 0.1 s.
format_version: 1
steps: 2000

units:
  length: 1
  step: 0.1
  scale: 0.013333333333333334  # 0.4 / 30: sizes the defaults for sheep of radius 0.4 m

radius: 0.4

sheep:
  count: 24
  start: {radius: 8}
  model: boids

dog:
  count: 2
  positions: [[-2, -25], [2, -25]]
  strategy: collie
  max_speed: 0.4

goal:
  position: [-30, 20]
  tolerance: 12
  second: {position: [30, 20], share: 0.333}
  success: {share: 1, hold: 100}

perception:
  occlusion: false
  sheep_range: 10
  goal_always_seen: true
