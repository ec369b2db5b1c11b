"""What makes a run other than its scenario says: live changes, faults and interruptions."""
