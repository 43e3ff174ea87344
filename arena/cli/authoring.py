"""The commands for a bot's author."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli.console import show
from arena.cli.options import Bot, Seed, Tournament, league_of, with_settings
from arena.reports.faults import describe_fault
from arena.text import count
from arena.units import show_duration

_NEAR_THE_LIMIT = 0.8


@with_settings("game")
def new(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="A script such as mine.py, or a folder.")],
    language: Annotated[str | None, typer.Option(help="python, javascript, c or java.")] = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Write a working starter bot for the league's game."""
    written = shlex.quote(str(league_of(context).new_bot(path, language, **settings)))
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
    if it.elapsed:
        start, elapsed = show_duration(it.start_time), show_duration(it.elapsed)
        show(f"Its start time was {start}, which each leg repeats. Real time elapsed: {elapsed}.")
    raise typer.Exit(0 if it.passed else 1)


@with_settings("sandbox")
def debug(
    context: typer.Context,
    fault: Annotated[
        str | None, typer.Argument(help="An id, a .fault file, or a bot for its first fault.")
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
    if not it.checked:
        answer = f"played {it.action!r}, which only the game could check,"
    if it.kind:
        show(describe_fault(name, it.kind, " again" * (it.kind == it.fault.kind), it.detail))
    elif it.too_slow:
        show(f"{name} {answer} but took {took}: too long again.")
    else:
        show(f"{name} {answer} in {took}." + " The fault did not happen this time." * it.checked)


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
