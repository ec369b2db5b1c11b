"""Environments in which a dog can be trained."""
