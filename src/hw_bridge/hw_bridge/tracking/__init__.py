"""The sources of poses. Each is one class that follows `source.PoseSource`."""
