"""How bodies start, move and touch."""
