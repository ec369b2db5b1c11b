"""What the page shows of a launch. Nothing here uses ROS or the web server."""
