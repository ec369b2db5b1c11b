# The Waffle and the Waffle Pi. From ROBOTIS's manual, and the parameters in its packages for ROS 2.
radius: 0.22  # the axle is near the front, so the back swings out this far
max_speed: 0.26
max_turn_rate: 1.82
track: 0.287
scan_origin: [-0.064, 0, 0]
stops_by_itself: false  # its driver keeps the last command for ever
low_battery: 11.1  # the nominal voltage of its three cells
