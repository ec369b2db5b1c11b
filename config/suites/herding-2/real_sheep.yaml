# The scenario `real_sheep`, with its own rule. These sheep never rest, so arrival counts.
extends: real_sheep
steps: 2000
ranges:
  sheep.count: [10, 18]
  sheep.inertial.flight: [1.3, 1.9]
  sheep.inertial.flight_range: [1.6, 2.1]
  sheep.inertial.drag: [0.15, 0.22]
  dog.positions: [[[-12, -8]], [[-7, 8]]]
  goal.position: [[40, -25], [55, 25]]
