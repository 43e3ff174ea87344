"""Gathers the commands, and turns errors into messages and exit statuses."""

import io
import logging
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from arena.api.league import League
from arena.cli import authoring, organising, reading
from arena.cli.console import Notices, say, show
from arena.errors import ArenaError, InputError

_COMMANDS = {
    "Write a bot": (authoring, "new check duel debug play"),
    "Run a league": (organising, "demo submit bots retire run resume games"),
    "Read results": (
        reading,
        "leaderboard status versus stats faults logs replay export report tournaments",
    ),
}

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _panel, (_module, _names) in _COMMANDS.items():
    for _name in _names.split():
        app.command(rich_help_panel=_panel)(getattr(_module, _name))


def _show_version(asked: bool) -> None:
    if asked:
        show(f"arena {version('racehorse-arena')}")
        raise typer.Exit


@app.callback()
def _arena(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Option("-C", metavar="DIR", help="The league's folder.")
    ] = Path(),
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Run tournaments between bots, and rank them. To see one: arena demo"""
    context.obj = League(folder)


def run() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("arena")
    logger.addHandler(Notices())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        app(prog_name="arena")
    except ArenaError as error:
        say(f"Error: {error}")
        return 2 if isinstance(error, InputError) else 1
    except BrokenPipeError:
        raise
    except OSError as error:
        say(f"Error: {error.strerror or error}" + (f": {error.filename}" if error.filename else ""))
        return 1
    return 0
