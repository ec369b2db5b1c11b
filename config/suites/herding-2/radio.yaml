# Three dogs with a short sight gather three flocks. Half of their messages are lost, none goes
# farther than 25 m, and one dog stops for good. Lengths are in metres.
steps: 6000
units: {length: 1, step: 0.1, scale: 0.013333333333333334}
radius: 0.4
contact: true
sheep:
  model: boids
  groups:
    - {count: 10, start: {centre: [-40, 20], radius: 5}}
    - {count: 10, start: {centre: [40, 20], radius: 5}}
    - {count: 10, start: {centre: [0, -35], radius: 5}}
dog:
  count: 3
  start: {radius: 15}
  max_speed: 0.4
goal:
  tolerance: 10
  success: {share: 0.95, hold: 100, until_end: true}
arena:
  boundary: [[-65, -55], [65, 55]]
perception:
  sheep_range: 12
  dog_range: 35
radio: {range: 25, loss: 0.5}
ranges:
  sheep.groups.0.count: [5, 12]
  sheep.groups.1.count: [5, 12]
  sheep.groups.2.count: [5, 12]
  sheep.groups.0.start.centre: [[-52, -5], [-30, 42]]
  sheep.groups.1.start.centre: [[30, -5], [52, 42]]
  sheep.groups.2.start.centre: [[-40, -44], [40, -30]]
  sheep.boids.flight_distance: [8, 12]
  sheep.boids.run_speed: [0.2, 0.3]
  goal.position: [[-10, -10], [10, 10]]
  dog.breakdowns.dog_1: [100, 400]
