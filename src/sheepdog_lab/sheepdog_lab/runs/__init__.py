"""A run as one object, whether it comes from a trial, a bag or a file of tracks."""
