# The speeds are those to which its OpenCR board limits commands. ROBOTIS's manual gives higher ones.
radius: 0.1
max_speed: 0.211
max_turn_rate: 2.64
track: 0.16
scan_origin: [-0.032, 0, 0]
stops_by_itself: false  # its driver keeps the last command for ever
low_battery: 11.1  # the nominal voltage of its three cells
