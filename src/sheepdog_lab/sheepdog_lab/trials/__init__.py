"""Run a scenario without ROS."""
