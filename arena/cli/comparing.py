"""The commands that compare bots on the same boards."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Annotated, Any

import typer

from arena.bots.params import parse_param_flag
from arena.cli.console import progress, say, show_table
from arena.cli.options import Bot, Form, league_of, with_comparison, with_settings
from arena.errors import InputError
from arena.model.rows import Duel, GauntletResult
from arena.reports import layouts, notices
from arena.reports.tables import Format
from arena.text import count


class Requirement(StrEnum):
    BETTER = "better"
    NOT_WORSE = "not-worse"


@with_settings()
@with_comparison
def duel(
    context: typer.Context,
    a: Bot,
    b: Bot,
    *,
    require: Annotated[
        Requirement | None, typer.Option(help="Exit with status 1 unless A is shown to be this.")
    ] = None,
    form: Form = Format.TABLE,
    comparison: dict[str, Any],
    settings: dict[str, Any],
) -> None:
    """Find out whether bot A is better than bot B, in as few games as possible."""
    comparison.setdefault("duration", None)  # Which is longer in a league that has a gateway.
    with duel_progress() as report:
        result = league_of(context).duel(a, b, progress=report, **comparison, **settings)
    show_duel(result, form)
    if require and not result.meets(require):
        say(f"The requirement ({require}) is not met.")
        raise typer.Exit(1)


@contextmanager
def duel_progress() -> Iterator[Callable[[Duel], None]]:
    """Show a duel's progress while the block runs. Gives the function to call with each result."""
    with progress() as update:

        def report(so_far: Duel) -> None:
            text = "Playing the first boards"
            if so_far.boards:
                text = f"{count(so_far.boards, 'board')}: {layouts.signed(so_far.difference)}"
                text += f" ({layouts.interval(so_far.low, so_far.high)})"
            update(text, so_far.boards, None)

        yield report


def show_duel(result: Duel, form: Format) -> None:
    show_table(layouts.duel(result), form)
    for line in notices.about_duel(result):
        say(line)


@with_settings()
@with_comparison
def gauntlet(
    context: typer.Context,
    bots: Annotated[
        list[str] | None, typer.Argument(help="The candidates. Default: the league's bots.")
    ] = None,
    *,
    baseline: Annotated[
        str | None, typer.Option(metavar="BOT", help="Compare each candidate with this bot.")
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=V1,V2",
            help="Make a candidate for each value of a parameter. Repeat it for more parameters.",
        ),
    ] = None,
    best: Annotated[
        bool, typer.Option("--best", help="Find the best, dropping those that fall behind.")
    ] = False,
    form: Form = Format.TABLE,
    comparison: dict[str, Any],
    settings: dict[str, Any],
) -> None:
    """Grade several bots, or pick the best: all play the same boards against the same opponents."""
    comparison.setdefault("duration", None)  # As for a duel.
    with progress() as update:

        def report(so_far: GauntletResult) -> None:
            candidates = so_far.candidates
            boards = max((row.boards for row in candidates), default=0)
            undecided = [row for row in candidates if row.verdict == "undecided"]
            text = f"{count(boards, 'board')}, {len(undecided)} of {len(candidates)} undecided"
            update(text, boards, None)

        result = league_of(context).gauntlet(
            *bots or (),
            baseline=baseline,
            params=read_params(param),
            best=best,
            progress=report,
            **comparison,
            **settings,
        )
    show_gauntlet(result, form)
    if result.ending == "forfeits":
        raise typer.Exit(1)


def show_gauntlet(result: GauntletResult, form: Format) -> None:
    show_table(layouts.gauntlet(result), form)
    for line in notices.about_gauntlet(result):
        say(line)
    if result.ending in ("time", "disqualified") and result.tournament:
        say(f"To play on: arena resume --tournament {result.tournament}")


def read_params(flags: list[str] | None) -> dict[str, list[Any]]:
    """The values that the --param flags give, by the parameter's name."""
    params: dict[str, list[Any]] = {}
    for name, values in map(parse_param_flag, flags or ()):
        if name in params:
            raise InputError(f"--param {name} is given twice. Write its values as {name}=1,2.")
        params[name] = list(values)
    return params
