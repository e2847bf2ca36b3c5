"""The one pipeline from hairpins to results, which scanning uses too."""
