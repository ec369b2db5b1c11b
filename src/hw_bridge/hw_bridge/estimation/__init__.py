"""Poses and percepts from the robots' own sensors."""
