"""The maskings: a module for each family, and the registry that names them."""
