# A scenario as a user writes it.
format_version: 1
extends: paper
steps: 30
seed: 7
tags: {site: north field}
contact: true
arena:
  boundary: [[-1500, -1500], [1500, 1500]]
  rocks: [[-700, 300, 80]]
sheep:
  count: 3
  zones: {cohesion_gain: 3}
dog:
  strategy: center
