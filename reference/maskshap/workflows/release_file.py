"""`release` for files: read the table, release it, and write the file, its note and its record."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from maskshap import checks
from maskshap.checks import InputError
from maskshap.files.atomic import whole_files
from maskshap.files.bundled import BUNDLED, bundled
from maskshap.files.options import Reading
from maskshap.files.read import Table, load
from maskshap.files.write import check_output, public_part, write_frame
from maskshap.maskings.private_distill import Domain
from maskshap.table.column import UNMASKED, Kind
from maskshap.workflows.outputs import claimed_outputs
from maskshap.workflows.record import Record, checksum
from maskshap.workflows.release_steps import release_table
from maskshap.workflows.request import Request


def release_file(
    file: str,
    out: Path,
    request: Request,
    *,
    reading: Reading,
    record: Path | None,
    force: bool,
    note: Callable[[str], object],
) -> tuple[bool, str]:
    """Release a file or a bundled table into `out`. Return whether it passed, and what to print."""
    note_path = Path(f"{out}.note.txt")
    outputs = {"-o": out, "--record": record, "-o (for the analyst's note)": note_path}
    with claimed_outputs(outputs, source=Path(file), force=force):
        is_private = request.setting.private
        reading = _with_public_kinds(reading, request) if is_private else reading
        source, original_sha256 = _read(file, reading)
        request = replace(request, roles=request.roles.found_in(source.frame, source.name))
        if not is_private:  # a private release may not be refused because of one cell
            source.refuse_strays(request.roles.target)
        table = request.coded(source.frame)
        for sentence in [*source.notes, *request.notes(table, len(source.frame))]:
            note(sentence)
        if is_private:  # one record can decide how a file is spelt
            source = public_part(source)
        dialect = check_output(out, source, table.names)

        rng = checks.generator(None)  # a known seed would undo the noise and the shuffle
        outcome = release_table(table, request, rng, progress=True)
        for change in outcome.changes:
            note(change)
        if outcome.table is None:
            return False, outcome.summary("Nothing was written.")

        paths = [out, note_path, *([record] if record else [])]
        with whole_files(paths) as [table_file, note_file, *record_files]:
            frame = outcome.table.to_frame()
            unmasked = [] if outcome.records is None else outcome.table.having(*UNMASKED).names
            write_frame(table_file, source, frame, dialect, unmasked=unmasked, rows=outcome.records)
            table_file.flush()
            note_file.write(outcome.note.encode())
            for record_file in record_files:
                archived = Record.of(
                    table,
                    outcome.judgement,
                    original_sha256=original_sha256,
                    released_sha256=checksum(Path(table_file.name)),
                    setting=str(request.setting),
                    roles=replace(request.roles, target=table.targets),
                    block_size=request.block_size,
                    reading=reading.flags(),
                    changes=outcome.changes,
                    caveats=request.setting.caveats,
                )
                record_file.write(archived.as_json().encode())
    wrote = f"Wrote {out} with {request.setting}, and {note_path} for the analyst."
    return True, outcome.summary(wrote + (f" Keep {record} to yourself." if record else ""))


def _with_public_kinds(reading: Reading, request: Request) -> Reading:
    """Read each column as it was declared, so that no one cell decides how the others are read."""
    domain = Domain.of(request.domain)
    return replace(
        reading,
        text=(*reading.text, *request.roles.categorical, *domain.names_of(Kind.CATEGORY)),
        number=(*reading.number, *domain.names_of(Kind.NUMBER, Kind.WHOLE)),
    )


def _read(file: str, reading: Reading) -> tuple[Table, str]:
    """The table, and the checksum of its file."""
    if file not in BUNDLED:
        return load(Path(file), reading), checksum(Path(file))
    if flags := replace(reading, text=(), number=()).flags():
        raise InputError(f"{flags[0]} has no effect on {file}.", "Leave it out.")
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"{file}.csv"
        bundled(file).to_csv(path, index=False, lineterminator="\n")
        return load(path, reading), checksum(path)
