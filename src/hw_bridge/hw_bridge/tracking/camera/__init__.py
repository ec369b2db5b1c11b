"""Poses from one camera and printed tags. All but `checks` and `topic` import OpenCV."""
