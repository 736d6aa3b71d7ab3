"""What each column is, and the table as numbers. Nothing outside this package decides either."""
