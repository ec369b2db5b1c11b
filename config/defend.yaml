# Three dogs keep five sheep out of a zone whose centre attracts them. The task and the counts are
# those of Grover, Mohanty, Sycara and others (arXiv:2204.10945); the other values are ours.
extends: paper

sheep:
  count: 5
  start: {inner_radius: 1500, radius: 2200}
  attraction: {position: [0, 0], speed: 4}
  zones:
    alignment_gain: 0
    cohesion_gain: 0.2
  max_speed: 12

dog:
  count: 3
  start: {inner_radius: 600, radius: 900}
  strategy: collie
  max_speed: 30

goal:
  position: [0, 0]
  tolerance: 500
  keep_out: true

perception:
  occlusion: false
  goal_always_seen: true
