# The scenario `lidar`, in which the herd must still be inside at the end.
extends: lidar
steps: 2400
goal:
  success: {share: 1, hold: 100, until_end: true}
ranges:
  sheep.count: [3, 5]
  sheep.start: [[[0, -0.8], [0.9, 0.4]], [[0.2, -0.4], [1.1, 0.8]]]
  sheep.boids.flight_distance: [0.9, 1.2]
  sheep.boids.escape: [0.015, 0.021]
  sheep.boids.spacing: [0.55, 0.65]
  dog.positions: [[[1.6, -1.1]], [[1.9, 1.0]]]
  goal.position: [[-1.1, -0.3], [-0.7, 0.3]]
  arena.rocks:
    - [[-0.6, -1.4, 0.15], [1.2, 1.45, 0.03], [1.7, 1.45, 0.03]]
    - [[0.8, -1.4, 0.15], [1.2, 1.45, 0.03], [1.7, 1.45, 0.03]]
