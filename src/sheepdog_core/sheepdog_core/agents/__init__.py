"""What an agent knows and how it decides: percepts, behaviours, plug-ins and steering."""
