"""Two questions that the 2022 paper leaves open: larger files, and logical explanations."""
