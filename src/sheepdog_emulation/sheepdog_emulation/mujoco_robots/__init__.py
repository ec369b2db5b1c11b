"""Robots that take cmd_vel, in MuJoCo, under an emulated webcam."""
