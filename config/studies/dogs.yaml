# docs/explanation/dogs.md has the result.
# benchmarks/studies/tune_dogs.py found the keys under `adjust`, on other seeds.
format_version: 1
title: Every dog against every sheep model
description: >-
  One dog, with the same speed limit whatever its strategy, and tuned for each sheep model. Only
  drover, which has a map, is told where the goal is.
trials: 30
seed: 0
vary:
  herd:
    zones: {scenario: paper, dog.max_speed: 30}
    strombom: {scenario: strombom, sheep.count: 30, steps: 1500}
    ewes: {scenario: ewes}
    boids: {scenario: paper, sheep.model: boids, dog.max_speed: 30}
  perception.occlusion: [false, true]
  dog:
    goal_memory: {dog.strategy: goal_memory}
    center: {dog.strategy: center}
    substitute_goal: {dog.strategy: substitute_goal}
    collect_drive: {dog.strategy: collect_drive}
    farthest: {dog.strategy: farthest}
    arc: {dog.strategy: arc}
    drover: {dog.strategy: drover}
measures: [success_rate, arrival_step, held_fraction, dog_path_length, split_fraction]
adjust:
  - when: {herd: zones, dog: center}  # with CANDIDATES = 100
    set:
      dog.center:
        attraction_gain: 105
        repulsion_gain: 1040000
        goal_gain: 77.4
  - when: {herd: zones, dog: substitute_goal}  # with CANDIDATES = 100
    set:
      dog.center:
        attraction_gain: 60.7
        repulsion_gain: 3840000
        goal_gain: 20.2
  - when: {herd: zones, dog: collect_drive}
    set:
      dog.collect_drive:
        herd_radius: 107
        drive_distance: 44
        collect_distance: 10.7
        stop_distance: 82.3
        hidden_goal: remember
  - when: {herd: zones, dog: farthest}
    set:
      dog.farthest:
        attraction_gain: 42.9
        repulsion_gain: 124000
        goal_gain: 12.7
        hidden_goal: remember
  - when: {herd: zones, dog: arc}
    set:
      dog.arc:
        radius: 239
        retreat: 490
        escape_gain: 200000
        braking: 63.6
        tracking: 3.83
        hidden_goal: remember
  - when: {herd: zones, dog: drover}
    set:
      dog.drover:
        standoff: 81.3
        berth: 399
  - when: {herd: strombom, dog: goal_memory}
    set:
      dog.goal_memory:
        pace: 0.929
        wrap: 65.2
        clearance: 29.6
        retreat: 70
        braking: 37.4
        coasting: 63.3
        creep: 0.0154
  - when: {herd: strombom, dog: center}
    set:
      dog.center:
        attraction_gain: 4.35
        repulsion_gain: 67.6
        goal_gain: 3.28
  - when: {herd: strombom, dog: substitute_goal}
    set:
      dog.center:
        attraction_gain: 4.35
        repulsion_gain: 69.5
        goal_gain: 2.69
  - when: {herd: strombom, dog: collect_drive}
    set:
      dog.collect_drive:
        herd_radius: 18.9
        drive_distance: 1.51
        collect_distance: 2.2
        stop_distance: 0.166
        hidden_goal: remember
  - when: {herd: strombom, dog: farthest}
    set:
      dog.farthest:
        attraction_gain: 3.63
        repulsion_gain: 24.4
        goal_gain: 2.2
        hidden_goal: remember
  - when: {herd: strombom, dog: arc}
    set:
      dog.arc:
        radius: 8.69
        retreat: 43.5
        escape_gain: 5.11
        braking: 1.03
        tracking: 1.03
        hidden_goal: remember
  - when: {herd: strombom, dog: drover}
    set:
      dog.drover:
        standoff: 18.6
        berth: 15.9
  - when: {herd: ewes, dog: goal_memory}
    set:
      dog.goal_memory:
        pace: 1.49
        wrap: 22.3
        clearance: 1.31
        retreat: 89.5
        braking: 49.5
        coasting: 28.8
        creep: 0.0201
  - when: {herd: ewes, dog: center}
    set:
      dog.center:
        attraction_gain: 7.52
        repulsion_gain: 56.9
        goal_gain: 1.72
  - when: {herd: ewes, dog: substitute_goal}
    set:
      dog.center:
        attraction_gain: 6.85
        repulsion_gain: 37.6
        goal_gain: 1.25
  - when: {herd: ewes, dog: collect_drive}
    set:
      dog.collect_drive:
        herd_radius: 5.77
        drive_distance: 0.564
        collect_distance: 0.166
        stop_distance: 0.125
        hidden_goal: remember
  - when: {herd: ewes, dog: farthest}
    set:
      dog.farthest:
        attraction_gain: 7.74
        repulsion_gain: 4.35
        goal_gain: 1.42
        hidden_goal: substitute
  - when: {herd: ewes, dog: arc}
    set:
      dog.arc:
        radius: 3.73
        retreat: 56.3
        escape_gain: 16.3
        braking: 11.5
        tracking: 9.95
        hidden_goal: remember
  - when: {herd: ewes, dog: drover}
    set:
      dog.drover:
        standoff: 5.32
        berth: 52.8
  - when: {herd: boids, dog: goal_memory}
    set:
      dog.goal_memory:
        pace: 1.28
        wrap: 25.5
        clearance: 550
        retreat: 2180
        braking: 122
        coasting: 225
        creep: 0.0991
  - when: {herd: boids, dog: center}
    set:
      dog.center:
        attraction_gain: 28.4
        repulsion_gain: 18700000
        goal_gain: 24.9
  - when: {herd: boids, dog: substitute_goal}
    set:
      dog.center:
        attraction_gain: 46
        repulsion_gain: 6500000
        goal_gain: 33.4
  - when: {herd: boids, dog: collect_drive}
    set:
      dog.collect_drive:
        herd_radius: 158
        drive_distance: 143
        collect_distance: 128
        stop_distance: 62.2
        hidden_goal: remember
  - when: {herd: boids, dog: farthest}
    set:
      dog.farthest:
        attraction_gain: 40.4
        repulsion_gain: 233000
        goal_gain: 21.2
        hidden_goal: remember
  - when: {herd: boids, dog: arc}
    set:
      dog.arc:
        radius: 600
        retreat: 600
        escape_gain: 164000
        braking: 4.23
        tracking: 2.65
        hidden_goal: substitute
  - when: {herd: boids, dog: drover}
    set:
      dog.drover:
        standoff: 218
        berth: 542
