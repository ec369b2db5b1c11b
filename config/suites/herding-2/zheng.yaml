# The scenario `zheng`, in which the herd must still be inside at the end.
extends: zheng
steps: 20000
goal:
  success: {share: 1, hold: 100, until_end: true}
ranges:
  sheep.count: [25, 50]
  sheep.start: [[[30, 30], [130, 130]], [[70, 70], [170, 170]]]
  sheep.zheng.flight_radius: [50, 65]
  sheep.zheng.escape: [1.2, 1.8]
  sheep.zheng.cohesion: [0.4, 0.8]
  goal.position: [[300, 100], [420, 420]]
