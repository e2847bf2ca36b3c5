"""Building and judging models. Needs the `train` extra."""
