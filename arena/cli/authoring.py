"""The commands for a bot's author."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.api.starters import new_bot
from arena.api.trial import describe_fault
from arena.cli.console import progress, say, show, show_table
from arena.cli.options import Bot, Cluster, Form, Seed, Tournament, league_of, with_settings
from arena.model.rows import Duel
from arena.reports import layouts
from arena.reports.tables import Format
from arena.text import count
from arena.units import show_duration

_NEAR_THE_LIMIT = 0.8


class Requirement(StrEnum):
    BETTER = "better"
    NOT_WORSE = "not-worse"


def new(
    path: Annotated[Path, typer.Argument(help="A script such as mine.py, or a folder.")],
    language: Annotated[str | None, typer.Option(help="python, javascript, c or java.")] = None,
) -> None:
    """Write a working starter bot."""
    written = shlex.quote(str(new_bot(path, language)))
    show(f"Wrote {written}. Try it with: arena check {written}")


@with_settings()
def check(context: typer.Context, bot: Bot, *, settings: dict[str, Any]) -> None:
    """Try a bot in a short game, and explain what is wrong with it."""
    it = league_of(context).check(bot, **settings)
    show(it.problem or f"{it.bot} is fine: it made {count(it.moves, 'move')} without a fault.")
    if it.slowest is not None:
        share = it.slowest / it.move_time
        text = (
            f"Its slowest move took {show_duration(it.slowest)},"
            f" {share:.0%} of the {show_duration(it.move_time)} limit."
        )
        if share > 1:
            text += " The excess comes out of its bank, and it forfeits once that is empty."
        elif share > _NEAR_THE_LIMIT:
            text += " That leaves little room: longer moves drain its bank."
        show(text)
    raise typer.Exit(0 if it.passed else 1)


@with_settings()
def duel(
    context: typer.Context,
    a: Bot,
    b: Bot,
    *,
    field: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help="An opponent. Default: house bots.")
    ] = None,
    margin: Annotated[float, typer.Option(help="A gap in payoff that counts as equal.")] = 0.05,
    duration: Annotated[str, typer.Option("--for", metavar="TIME", help="At most.")] = "10m",
    min_boards: Annotated[
        int, typer.Option(metavar="N", min=0, help="Play at least these, for a narrower interval.")
    ] = 0,
    require: Annotated[Requirement | None, typer.Option(help="Exit with 1 unless A is.")] = None,
    seed: Seed = None,
    cluster: Cluster = None,
    form: Form = Format.TABLE,
    settings: dict[str, Any],
) -> None:
    """Find out whether A is better than B, in as few games as will do."""
    with progress() as update:

        def report(it: Duel) -> None:
            text = f"{count(it.boards, 'board')}: {layouts.signed(it.difference)}"
            text += f" ({layouts.interval(it.low, it.high)})"
            update(text if it.boards else "Playing the first pair of matches", it.boards, None)

        result = league_of(context).duel(
            a,
            b,
            field=field or (),
            margin=margin,
            duration=duration,
            min_boards=min_boards,
            seed=seed,
            cluster=cluster,
            progress=report,
            **settings,
        )
    show_table(layouts.duel(result), form)
    if result.forfeit:
        say(result.forfeit)
    if require and not result.meets(require):
        say(f"The requirement ({require}) is not met.")
        raise typer.Exit(1)


@with_settings("sandbox")
def debug(
    context: typer.Context,
    fault: Annotated[
        str | None, typer.Argument(help="From `arena faults`; or a bot, for its first fault.")
    ] = None,
    bot: Annotated[str | None, typer.Argument(help="A fixed copy to run in its place.")] = None,
    *,
    break_in: Annotated[
        bool, typer.Option("--break", help="Enter Python's debugger at the move in question.")
    ] = False,
    tournament: Tournament = None,
    settings: dict[str, Any],
) -> None:
    """Reproduce a fault, with the bot in the foreground and no clock."""
    league = league_of(context)
    it = league.debug(fault, bot, tournament=tournament, break_in=break_in, **settings)
    name, took = bot or it.fault.bot, show_duration(it.seconds)
    answer = "answered" if it.action is None else f"played {it.action!r}, which is legal,"
    if it.kind:
        show(describe_fault(name, it.kind, " again" * (it.kind == it.fault.kind), it.detail))
    elif it.too_slow:
        show(f"{name} {answer} but took {took}: too long again.")
    else:
        show(f"{name} {answer} in {took}. The fault did not happen this time.")


@with_settings()
def play(
    context: typer.Context,
    bots: Annotated[list[str] | None, typer.Argument(help="House bots fill the rest.")] = None,
    *,
    seed: Seed = None,
    settings: dict[str, Any],
) -> None:
    """Take a seat yourself, against bots of your choice."""
    payoffs = league_of(context).play(*bots or (), seed=seed, show=show, **settings)
    if payoffs is None:
        show("\nYou left the table.")
    else:
        show("\nResult: " + ", ".join(f"{name} {payoff:+g}" for name, payoff in payoffs.items()))
