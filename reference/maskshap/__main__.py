"""`python -m maskshap` is the `maskshap` command."""

from maskshap.cli import main

if __name__ == "__main__":
    main(prog_name="maskshap")
