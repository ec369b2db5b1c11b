# The scenario `sebastian`, in which the evaders must still be inside at the end.
extends: sebastian
goal:
  success: {until_end: true}
ranges:
  sheep.count: [14, 24]
  sheep.start.centre: [[2, 1], [4, 3]]
  sheep.sebastian.repulsion: [1, 1.4]
  sheep.sebastian.reach: [1.7, 2.3]
  goal.position: [[-5, -4.5], [-2.5, 2]]
