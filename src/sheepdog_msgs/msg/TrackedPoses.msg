# What the camera's tracker found in one picture, in the frame of the floor tags.
# A robot that was missed only just now is left out. Between pictures, the lists may be empty.

std_msgs/Header header  # the time of the picture's capture

string[] names
float64[] x        # m; NaN if there is a problem
float64[] y        # m
float64[] heading  # rad
string[] problems  # why there is no pose, or empty
