"""The default method: a small structure-aware network, joined with profiles of known families."""
