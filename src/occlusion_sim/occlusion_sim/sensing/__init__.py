"""What each agent senses, and what bodies, walls and hills hide from it."""
