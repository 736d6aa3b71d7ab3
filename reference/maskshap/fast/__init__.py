"""The same answers as `formulas/`, fast. Property tests hold each twin to its formula."""
