# The scenario `split`, in which both parts must still be inside at the end.
extends: split
steps: 3000
goal:
  success: {until_end: true}
ranges:
  sheep.count: [16, 32]
  sheep.start.centre: [[-8, -8], [8, 4]]
  sheep.boids.flight_distance: [8, 10]
  sheep.boids.cohesion: [0.04, 0.07]
  sheep.boids.run_speed: [0.2, 0.3]
  goal.position: [[-40, -10], [-25, 30]]
  goal.second.position: [[25, -10], [40, 30]]
  goal.second.share: [0.25, 0.5]
