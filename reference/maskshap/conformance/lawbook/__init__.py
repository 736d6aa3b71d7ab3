"""The laws. A check sees only inputs and outputs, and each has its sentence on a page of specs/."""
