# What the paper leaves open, changed one point at a time.
# docs/explanation/replication.md has the result.
format_version: 1
title: The open points of the paper's model
description: Each reading differs from the paper scenario in one point, and is compared with it.
scenario: paper
trials: 50
vary:
  dog.strategy: [center, substitute_goal]
  sheep.count: [10, 30, 50]
  reading:
    paper: {}
    means: {sheep.zones.combine: mean}
    speed limits: {sheep.max_speed: 12, dog.max_speed: 30}  # 0.2 m/s and 0.5 m/s
    solid bodies: {contact: true}
    goal as a point: {perception.goal_as_point: true}
    twice the steps: {steps: 3000}
    no occlusion: {perception.occlusion: false}
compare: reading
measures: [guidance_distance, success_rate]
