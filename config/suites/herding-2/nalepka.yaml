# The scenario `nalepka`, with its own rule, and with balls that start at random.
extends: nalepka
sheep:
  positions: null
  start: {radius: 0.11}
ranges:
  sheep.count: [5, 8]
  sheep.start.centre: [[-0.05, -0.02], [0.05, 0.02]]
  sheep.nalepka.flight_radius: [0.11, 0.13]
  sheep.nalepka.repulsion: [5, 7]
  sheep.nalepka.speed: [0.07, 0.1]
  goal.position: [[-0.1, -0.02], [0.1, 0.02]]
