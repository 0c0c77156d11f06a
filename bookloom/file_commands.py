"""The commands for loose files, which need no workspace."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bookloom.output import printable
from cleaners.book import Kind
from cleaners.errors import CurationError

app = typer.Typer()

Language = Annotated[str, Option(help="The language to keep, as a code.")]
TextField = Annotated[
    str, Option("--field", "--text-field", help="The field of a row that holds its text.")
]


@app.command()
def clean(
    files: Annotated[list[Path], Argument(metavar="FILE...")],
    out: Annotated[Path, Option(metavar="DIR", help="Each result is DIR/<stem>.txt.")],
    keep: Annotated[
        list[str] | None,
        Option(metavar="KIND", help=f"Keep this kind of paragraph too: {', '.join(Kind)}."),
    ] = None,
    cut: Annotated[list[str] | None, Option(metavar="KIND", help="Cut this kind too.")] = None,
    language: Language = "en",
    field: TextField = "text",
    scan: Annotated[bool, Option("--scan", help="Read plain text as a scan's pages.")] = False,
    strip_accents: Annotated[bool, Option("--strip-accents", help="Write café as cafe.")] = False,
) -> None:
    """Clean .txt, .md, .html, .epub, JSON Lines or Parquet files, as a build would.

    \b
    bookloom clean typed/*.txt --out cleaned
    bookloom clean villette.epub --out cleaned --keep foreign --keep heading
    """
    from corpus.loose_files import check_outputs, clean_file, clean_settings, language_code

    settings = clean_settings(keep or [], cut or [], strip_accents)
    language = language_code(language)
    files = list(dict.fromkeys(files))
    check_outputs(files, out)
    faults = []
    for path in files:
        outcome = clean_file(path, out, settings, language, "scan" if scan else "proofread", field)
        if outcome.fault:
            faults.append(outcome.fault)
        else:
            print(printable(f"{path}: {outcome.words:,} words"))
        for note in outcome.notes:
            print(printable(note), file=sys.stderr)
    if faults:
        raise CurationError("\n".join(faults))


@app.command()
def repair(
    file: Annotated[Path, Argument(metavar="IN.jsonl")],
    out: Annotated[Path, Option(metavar="OUT.jsonl", help='A {"text"} row for each row.')],
    field: TextField = "text",
    group: Annotated[
        str | None, Option(help="Rows with one value of this field are one book. Else, all are.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Repair even books that show no sign of damage.")
    ] = False,
    language: Language = "en",
) -> None:
    """Repair OCR errors, and do nothing else.

    \b
    bookloom repair pages.jsonl --field ocr --group book --out repaired.jsonl
    """
    from corpus.loose_files import language_code, repair_rows

    rows, changed = repair_rows(file, out, field, group, language_code(language), force)
    print(f"Changed {changed:,} of {rows:,} rows. Wrote {out}.")
