# The robots that the collision filter slowed on the way to a step. There is no message if none was.

std_msgs/Header header  # the stamp of that step's state
uint32 run
uint64 step

# For each robot, the largest cut of its forward speed.
string[] names
string[] causes    # "the fence", "an obstacle", or another robot's name
float64[] wanted   # m/s
float64[] allowed  # m/s
