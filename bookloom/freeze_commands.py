"""Freezing a corpus or a model, checking it later, and freeing space."""

import os
import sys
from dataclasses import astuple, fields
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bookloom.corpus_commands import BuildOption
from bookloom.output import Format, FormatOption, printable, show
from cleaners.errors import CurationError
from corpus.workspace import Workspace

app = typer.Typer()

PASSPHRASE = "BOOKLOOM_PASSPHRASE"


@app.command()
def release(
    run: Annotated[
        str | None, Argument(metavar="[RUN[:STEP]]", help="Seal this model, not the corpus.")
    ] = None,
    build: BuildOption = "latest",
    raw: Annotated[bool, Option("--raw", help="Put the source files in too.")] = False,
    sign: Annotated[Path | None, Option(help="A private key to sign it with.")] = None,
    out: Annotated[Path | None, Option(help="A new folder; by default one in releases/.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Freeze the corpus, or a model, in a sealed folder that is named for its content.

    \b
    bookloom release --raw
    bookloom release base --sign ~/keys/mine
    """
    from corpus.freezing import keys, releasing
    from manifests import seal

    workspace = Workspace.at()
    key = keys.read_key(sign.expanduser(), _passphrase) if sign else None
    if run:
        from flows.launch import require_training

        if raw or build != "latest":
            raise CurationError("--raw and --build are for a corpus. Leave them out for a model.")
        require_training()
        folder, sealed = releasing.release_model(workspace, run, out)
    else:
        folder, sealed = releasing.release_corpus(workspace, workspace.build(build), out, raw)
    signer = seal.sign(folder, key) if key else None
    if form is not Format.TABLE:
        show(
            ["path", "kind", "id", "signer"], [[str(folder), sealed.kind, sealed.id, signer]], form
        )
        return
    print(printable(f"Released the {sealed.kind} to {folder}\nIts id: {sealed.id}"))
    if signer:
        print(f"Signed with key {signer}.")
    if not run:
        print("Wrote recipe.lock here too: `bookloom build --locked` makes this corpus again.")
    elif not sealed.about["probes"]:
        print("Its only score is validation loss. To seal more, run `bookloom probe` first.")


@app.command()
def keygen(
    path: Annotated[Path, Argument(help="Where to keep the private key.")],
    protect: Annotated[bool, Option("--passphrase", help="Encrypt it with a passphrase.")] = False,
) -> None:
    """Make a key to sign releases with. Keep PATH to yourself, and hand out PATH.pub."""
    from corpus.freezing.keys import make_key

    public, fingerprint = make_key(path.expanduser(), _passphrase(twice=True) if protect else "")
    print(f"Wrote {path} and {public}. The key's fingerprint: {fingerprint}")


@app.command()
def verify(
    what: Annotated[str, Argument(help="A release's folder, or a build's id.")] = "latest",
    key: Annotated[
        Path | None, Option(help="A public key that you trust. The release must be signed by it.")
    ] = None,
    replay: Annotated[bool, Option(help="Make each book again from its source.")] = True,
    form: FormatOption = Format.TABLE,
) -> None:
    """Recompute every hash, replay the records against the sources, and check the signature.

    \b
    bookloom verify
    bookloom verify releases/novels-5d1c0a9e77b2 --key theirs.pub
    """
    from corpus.freezing import verifying

    found = verifying.verify(what, Path(), key and key.expanduser(), replay)
    if form is not Format.TABLE:
        show([each.name for each in fields(found)], [astuple(found)], form)
        return
    print(printable(f"Verified {found.kind} {found.id}: {found.files:,} files are unchanged."))
    if found.books and replay:
        rest = "; the others' sources are not here" * (found.replayed < found.books)
        print(f"{found.replayed:,} of {found.books:,} books replay from their sources{rest}.")
    if found.trusted:
        print(f"It is signed by the key that you trust, {found.signer}.")
    elif found.signer:
        print(f"It is signed by key {found.signer}, which is NOT known to be trusted: give --key.")
    elif found.kind != "build":
        print("It is not signed, so compare its id with one that you got from its maker.")


@app.command()
def gc(
    yes: Annotated[bool, Option("--yes", "-y", help="Remove without asking.")] = False,
    keep: Annotated[int, Option(min=0, help="Spare this many more builds, the newest.")] = 0,
    everything: Annotated[
        bool, Option("--all", help="Also the latest build's cleaned books, index and tokens.")
    ] = False,
) -> None:
    """Show what old builds and cache would go, then free it. Runs and grades are never touched.

    \b
    bookloom gc
    bookloom gc --keep 2 --yes
    """
    from corpus.freezing import garbage

    workspace = Workspace.at()
    with garbage.no_build_running(workspace):
        kept = garbage.kept_builds(workspace, keep)
        found = garbage.find_garbage(workspace, kept, everything)
        for build, reason in kept.items():
            print(printable(f"Build {build} stays: {reason}."))
        if not found:
            print("There is nothing to free.")
            return
        print("These would go:")
        for group in found:
            many = "" if group.what.startswith("build") else f" ({len(group.paths):,})"
            print(f"  {group.size / 1e6:>10,.1f} MB  {group.what}{many}")
        total = f"{sum(group.size for group in found) / 1e6:,.1f} MB"
        if yes or (sys.stdin.isatty() and typer.confirm(f"Free {total}?")):
            garbage.remove(found, set(garbage.kept_builds(workspace)))
            print(f"Freed {total}.")
        else:
            print(f"Nothing was removed. `bookloom gc --yes` frees {total}.")


def _passphrase(twice: bool = False) -> str:
    return os.getenv(PASSPHRASE) or str(
        typer.prompt("Passphrase", hide_input=True, confirmation_prompt=twice, err=True)
    )
