"""Gathers the commands, and turns errors into messages and exit statuses."""

import io
import logging
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from arena.api.league import League
from arena.cli import authoring, comparing, entering, organising, reading, serving
from arena.cli.console import Notices, say, show
from arena.cli.options import Command
from arena.errors import ArenaError, InputError

# By the heading that they have in `arena --help`.
_COMMANDS: dict[str, tuple[Command, ...]] = {
    "Write a bot": (
        authoring.new,
        authoring.check,
        comparing.duel,
        comparing.gauntlet,
        authoring.debug,
        authoring.play,
    ),
    "Enter bots": (
        entering.submit,
        entering.bots,
        entering.authors,
        entering.retire,
        entering.disqualify,
        entering.rename,
    ),
    "Run tournaments": (
        organising.demo,
        organising.run,
        organising.resume,
        organising.games,
        organising.backup,
    ),
    "Host a contest": (serving.serve, serving.invite),
    "Read results": (
        reading.leaderboard,
        reading.status,
        reading.versus,
        reading.stats,
        reading.faults,
        reading.logs,
        reading.replay,
        reading.export,
        reading.report,
        entering.feedback,
        reading.tournaments,
    ),
}


def _plain_flags(params: list[Any]) -> list[Any]:
    """Remove the <bool> that some versions of Typer write after a flag that takes no value."""
    for param in params:
        if getattr(param, "is_flag", False):
            param.metavar = ""
    return params


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _plain_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _plain_flags(super().get_params(ctx))


app = typer.Typer(
    cls=_Group,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _panel, _commands in _COMMANDS.items():
    for _command in _commands:
        app.command(cls=_Command, rich_help_panel=_panel)(_command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version  # Here, since it would slow every command.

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
    """Run the command in `sys.argv`. Returns the exit status, unless Typer exits by itself."""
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
        where = f": {error.filename}" if error.filename else ""
        say(f"Error: {error.strerror or error}{where}")
        return 1
    return 0
