# The scenario `defend`.
extends: defend
ranges:
  sheep.count: [4, 7]
  sheep.start.centre: [[-200, -200], [200, 200]]
  sheep.attraction.speed: [3, 5]
  sheep.zones.escape_gain: [3e5, 5e5]
  goal.tolerance: [400, 550]
