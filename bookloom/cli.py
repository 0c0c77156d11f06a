"""The `bookloom` command. Each subcommand imports what it needs only when it runs."""

import errno
import os
import signal
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from bookloom import (
    ask_commands,
    chat_commands,
    corpus_commands,
    dialogue_commands,
    file_commands,
    flow_commands,
    freeze_commands,
    model_commands,
    studio_commands,
)
from bookloom.output import printable
from cleaners.errors import CurationError
from training.errors import EXTRA_MODULES, NEEDS_EXTRA, TrainingError


class Commands(TyperGroup):
    """An error that the user can mend ends a command with its message and no traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (CurationError, TrainingError) as error:
            sys.exit(f"Error: {printable(str(error))}")
        except ModuleNotFoundError as error:
            if error.name not in EXTRA_MODULES:
                raise
            sys.exit(f"Error: {NEEDS_EXTRA}")
        except BrokenPipeError:
            os._exit(128 + signal.SIGPIPE)  # as when piped into `head`
        except OSError as error:
            where = f": {error.filename}" if error.filename else ""
            full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            mend = ". Finished work is kept. In a workspace, `bookloom gc` frees space." * full
            sys.exit(f"Error: {error.strerror or error}{where}{mend}")


app = typer.Typer(
    cls=Commands,
    help="From a list of authors to a clean, traceable corpus and a small language model.\n\n"
    "\b\nStart with:\n  bookloom demo\n  bookloom init novels && cd novels\n"
    "  bookloom plan\n  bookloom build --pretrain",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for commands in (
    corpus_commands,
    flow_commands,
    ask_commands,
    freeze_commands,
    file_commands,
    model_commands,
    chat_commands,
    dialogue_commands,
    studio_commands,
):
    app.add_typer(commands.app)


def main() -> None:
    os.environ |= {"PYTHONSAFEPATH": "1", "PYTHONUTF8": "1"}  # for every process that we start
    if sys.getfilesystemencoding() != "utf-8":  # a C or Latin-1 locale, which garbles file names
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    app()
