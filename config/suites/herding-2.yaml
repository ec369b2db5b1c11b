# A harder suite: each seed has another layout and herd, and a dog knows only what a robot can.
# Its tasks are fixed: a change to one makes a new version, in a new file. Baselines may be added.
format_version: 1
name: herding
version: 2
trials: 10
sealed: true
baselines:
  [center, substitute_goal, goal_memory, collect_drive, farthest, arc, drover, lama, li, nalepka, collie]
tasks:
  - name: lidar
    scenario: herding-2/lidar.yaml
    description: A lidar on wheels, in a small room
  - name: ghosts
    scenario: herding-2/ghosts.yaml
    description: A late and anonymous sensor, on slow wheels
  - name: radio
    scenario: herding-2/radio.yaml
    description: A poor radio, and a dog that breaks down
  - name: waypoints
    scenario: herding-2/waypoints.yaml
    description: A course of four places
  - name: split
    scenario: herding-2/split.yaml
    description: One flock, and two goals
  - name: defend
    scenario: herding-2/defend.yaml
    description: A zone that attracts the sheep
  - name: follow
    scenario: herding-2/follow.yaml
    description: A goal that moves
  - name: real_sheep
    scenario: herding-2/real_sheep.yaml
    description: Restless sheep with inertia
  - name: nalepka
    scenario: herding-2/nalepka.yaml
    description: Balls that roll on
  - name: zheng
    scenario: herding-2/zheng.yaml
    description: Slow sheep that never stand
  - name: sebastian
    scenario: herding-2/sebastian.yaml
    description: Evaders as fast as the dogs
