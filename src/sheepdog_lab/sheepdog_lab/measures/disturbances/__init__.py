"""What disturbed a run, from its events and its states."""
