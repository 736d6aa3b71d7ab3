"""What several operations have in common: checks, ways to draw cases, and well-known mistakes."""
