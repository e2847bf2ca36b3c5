"""Drawings and the HTML report. The web service shows the same components."""
