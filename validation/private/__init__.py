"""The private release against MDAV, the bootstrap and other private methods."""
