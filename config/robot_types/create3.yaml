# From the parameters in iRobot's simulator of the Create 3.
radius: 0.17
max_speed: 0.306  # with its own safety checks on, as they are by default
max_turn_rate: 1.9
track: 0.233
stops_by_itself: true  # half a second after the last command
low_battery: 13.5  # it is empty at 12 V
