"""Both papers, run again through the public API and judged claim by claim."""
