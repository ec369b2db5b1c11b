# Section 4.4 of the paper. docs/explanation/replication.md sets the result beside its claims.
format_version: 1
title: The paper's Figure 13
description: >-
  Guidance distance against the size of the herd, for a dog that gives up on a hidden goal (center)
  and for one that takes a sheep in its place (substitute_goal).
scenario: paper
trials: 50
vary:
  sheep.count: 1..50
  dog.strategy: [center, substitute_goal]
measures: [guidance_distance, success_rate, final_distance, goal_lost_fraction]
