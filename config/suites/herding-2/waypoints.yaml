# The scenario `waypoints`, in which the herd must still be inside at the end.
extends: waypoints
steps: 4000
goal:
  success: {until_end: true}
ranges:
  sheep.count: [15, 32]
  sheep.zones.escape_gain: [3e5, 5e5]
  sheep.zones.cohesion_gain: [1.5, 2.5]
  dog.positions: [[[-900, -900]], [[900, -600]]]
  goal.waypoints:
    - [[1400, -200], [1200, 1500], [-100, 1500]]
    - [[2000, 700], [2100, 2200], [500, 2400]]
  goal.position: [[-1300, 500], [-700, 1500]]
