"""The commands that read results. They all work during a run."""

import json
import shlex
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from arena.api.results import Results
from arena.api.trial import describe_fault
from arena.cli.console import say, show, show_table
from arena.cli.options import Bot, Form, Tournament, league_of
from arena.reports import layouts
from arena.reports.tables import Format
from arena.text import count

_WATCH_EVERY = 1.0
_CLEAR_SCREEN = "\x1b[H\x1b[2J"


def leaderboard(
    context: typer.Context,
    tournament: Tournament = None,
    form: Form = Format.TABLE,
    watch: Annotated[bool, typer.Option("--watch", help="Follow a run to its end.")] = False,
) -> None:
    """Rank the bots, and say how sure the ranking is."""
    results = league_of(context).results(tournament)
    shown = None
    while watch and (now := results.status()).state == "running":
        if now != shown:
            shown = now
            print(_CLEAR_SCREEN * sys.stdout.isatty(), end="", flush=True)
            show_leaderboard(results, form)
        time.sleep(_WATCH_EVERY)
    print(_CLEAR_SCREEN * (shown is not None and sys.stdout.isatty()), end="", flush=True)
    show_leaderboard(results, form)


def show_leaderboard(results: Results, form: Format) -> None:
    it, rows = results.status(), results.leaderboard()
    show_table(layouts.leaderboard(rows, it.unit), form)
    if it.state != "finished":
        done = f"{it.matches_done:,} of {it.matches_planned:,} matches"
        say(f"Tournament {it.tournament} is {it.state}: {done}.")
    if it.matches_void:
        say(f"Void, and not rated: {count(it.matches_void, 'match')}. See: arena status")
    if it.matches_short_handed:
        matches = count(it.matches_short_handed, "match")
        say(f"{matches} had fewer than two working bots. See: arena faults")


def status(
    context: typer.Context, tournament: Tournament = None, form: Form = Format.TABLE
) -> None:
    """Show how far a tournament has come."""
    results = league_of(context).results(tournament)
    show_table(layouts.status(results.status()), form)
    for match, reason in results.voids().items():
        say(f"Match {match} is void: {reason}")


def tournaments(context: typer.Context, form: Form = Format.TABLE) -> None:
    """List the league's tournaments."""
    show_table(layouts.tournaments(league_of(context).tournaments()), form)


def versus(
    context: typer.Context, tournament: Tournament = None, form: Form = Format.TABLE
) -> None:
    """Show each bot's lead in payoff over each other, on the boards that they shared."""
    results = league_of(context).results(tournament)
    names = [row.bot for row in results.leaderboard()]
    show_table(layouts.versus(results.versus(), names), form)
    if form is Format.TABLE:
        say(f"Each row's lead over each column, per {results.status().unit}.")


def stats(
    context: typer.Context, bot: Bot, tournament: Tournament = None, form: Form = Format.TABLE
) -> None:
    """Show a bot's move times, its faults, and the game's figures for it."""
    show_table(layouts.stats(league_of(context).results(tournament).stats(bot)), form)


def faults(
    context: typer.Context,
    bot: Annotated[str | None, typer.Argument(help="Only this bot's.")] = None,
    tournament: Tournament = None,
    form: Form = Format.TABLE,
) -> None:
    """List the faults, each with the command that reproduces it."""
    league = league_of(context)
    results = league.results(tournament)
    rows = results.faults(bot)
    arena = ["arena"] if league.folder == Path.cwd() else ["arena", "-C", str(league.folder)]
    commands = [
        shlex.join([*arena, "debug", row.id, "--tournament", str(results.tournament)])
        for row in rows
    ]
    if form is not Format.TABLE:
        show_table(layouts.faults(rows, commands), form)
        return
    for row, command in zip(rows, commands, strict=True):
        where = f" in match {row.match}, leg {row.leg}, board {row.board}"
        where += f" ({row.place})" * bool(row.place) + ", and forfeited" * row.forfeit
        text = describe_fault(row.bot, row.kind, where, row.detail)
        show(f"[{row.kind}] {text}\n  Reproduce it: {command}\n")
    if not rows:
        show("No faults.")


def logs(context: typer.Context, bot: Bot, tournament: Tournament = None) -> None:
    """Show what a bot printed."""
    legs = league_of(context).results(tournament).logs(bot)
    for log in legs:
        show(f"--- match {log.match}, leg {log.leg} ---\n{log.output.rstrip()}")
    if not legs:
        say(f"{bot} printed nothing.")


def replay(
    context: typer.Context,
    match: Annotated[int, typer.Option(metavar="N")] = 1,
    leg: Annotated[int, typer.Option(metavar="N")] = 1,
    board: Annotated[int, typer.Option(metavar="N")] = 1,
    tournament: Tournament = None,
) -> None:
    """Show one game, move by move."""
    show(league_of(context).results(tournament).replay(match, leg, board))


def export(context: typer.Context, tournament: Tournament = None) -> None:
    """Write every game as JSON Lines."""
    for game in league_of(context).results(tournament).export():
        print(json.dumps(vars(game), separators=(",", ":")))
    sys.stdout.flush()


def report(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")] = Path("report"),
    tournament: Tournament = None,
) -> None:
    """Write a static site of the results, with a replay viewer."""
    show(str(league_of(context).results(tournament).report(out)))
