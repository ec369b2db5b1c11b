"""What is measured of a run, frame by frame and in its summary."""
