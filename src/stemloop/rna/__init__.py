"""RNA sequence and structure. Knows nothing of files or models."""
