"""`maskshap vectors`: write out the test vectors."""

from pathlib import Path

import click

from maskshap.checks import InputError
from maskshap.conformance.operation import VECTORS
from maskshap.files.atomic import refuse_special, whole_file


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write the JSON test vectors and their schema into DIR."""
    files = {folder / source.name: source.read_bytes() for source in VECTORS.iterdir()}
    for path, content in files.items():
        refuse_special(path)
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists, with other content. Remove it, or use a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        with whole_file(path) as file:
            file.write(content)
    click.echo(f"Wrote {len(files) - 1} files of vectors and schema.json to {folder}.")
