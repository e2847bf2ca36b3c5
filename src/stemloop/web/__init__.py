"""The web service. Needs the `web` extra."""
