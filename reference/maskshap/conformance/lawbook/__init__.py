"""The laws. No check calls the code in `formulas/`, so that code is held to them like any other."""
