"""The safety gate, which every command to a wheel passes, and the checks that it makes."""
