# Five TurtleBot3 Burgers under motion capture. They are cheaper to emulate than under a camera.
format_version: 1

robots:
  dog_0: {type: turtlebot3_burger, cmd_vel: /dog/cmd_vel}
  sheep_0: {type: turtlebot3_burger, cmd_vel: /burger_0/cmd_vel}
  sheep_1: {type: turtlebot3_burger, cmd_vel: /burger_1/cmd_vel}
  sheep_2: {type: turtlebot3_burger, cmd_vel: /burger_2/cmd_vel}
  sheep_3: {type: turtlebot3_burger, cmd_vel: /burger_3/cmd_vel}

motion_capture:
  topic: /vrpn_mocap/{name}/pose
