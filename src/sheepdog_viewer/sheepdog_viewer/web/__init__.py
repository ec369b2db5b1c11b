"""The web server, and what it exchanges with the page."""
