"""The methods that score hairpins and locate duplexes, and their model files."""
