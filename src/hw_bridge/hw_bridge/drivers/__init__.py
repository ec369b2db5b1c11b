"""The kinds of robot. Each is one class that follows `driver.RobotDriver`."""
