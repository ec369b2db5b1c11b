"""Make ROS usable: its toolchain, its network settings and a free domain."""
