"""Positions over time, and the CSV files that hold them."""
