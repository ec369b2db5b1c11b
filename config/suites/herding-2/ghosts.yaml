# The dog has wheels that need a second to reach its top speed. It sees half a second late, cannot
# tell the sheep apart, and sees a false one at every second step. A tracker numbers the rest.
extends: paper
steps: 5000
dog:
  drive: differential
  max_speed: 30
  max_acceleration: 3
goal:
  tolerance: 450
  success: {share: 0.95, hold: 100, until_end: true}
perception:
  sensor: association
  dog_range: 4000
  latency: 5
  identities: false
  velocities: false
  false_rate: 0.5
  noise: 0.03
ranges:
  sheep.count: [12, 30]
  sheep.start: [[[0, 0], [700, 700]], [[300, 300], [1100, 1100]]]
  sheep.zones.escape_gain: [3e5, 5e5]
  sheep.zones.cohesion_gain: [1.5, 2.5]
  dog.positions: [[[-600, -1000]], [[1500, -700]]]
  goal.position: [[-1200, -800], [-600, 800]]
