"""The commands that read results. They all work during a run."""

import json
import shlex
import sys
import time
from dataclasses import fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.api.reading.results import Results
from arena.cli.comparing import show_gauntlet
from arena.cli.console import say, show, show_table
from arena.cli.options import Bot, Form, Tournament, league_of, with_settings
from arena.errors import InputError
from arena.model.rows import Decision, SeatRecord
from arena.reports import layouts, notices
from arena.reports.faults import describe_stored_fault
from arena.reports.tables import Format, write_csv
from arena.text import count
from arena.tournament.all_kinds import KINDS

_WATCH_EVERY = 1.0
_CLEAR_SCREEN = "\x1b[H\x1b[2J"


@with_settings("rank_by")
def leaderboard(
    context: typer.Context,
    *,
    tournament: Tournament = None,
    form: Form = Format.TABLE,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep it up to date until the run ends.")
    ] = False,
    all_versions: Annotated[
        bool, typer.Option("--all-versions", help="Also show the versions that have been replaced.")
    ] = False,
    settings: dict[str, Any],
) -> None:
    """Rank the bots, and say how sure the ranking is."""
    results = league_of(context).results(tournament)
    shown = None
    while watch and (now := results.status()).state == "running":
        if now != shown:
            shown = now
            _clear_screen()
            show_leaderboard(results, form, all_versions=all_versions, **settings)
        time.sleep(_WATCH_EVERY)
    if shown is not None:
        _clear_screen()
    show_leaderboard(results, form, all_versions=all_versions, **settings)


def _clear_screen() -> None:
    if sys.stdout.isatty():
        print(_CLEAR_SCREEN, end="", flush=True)


def show_leaderboard(
    results: Results, form: Format, rank_by: str | None = None, all_versions: bool = False
) -> None:
    """Print the ranking, and then whatever a reader should know before trusting it."""
    status = results.status()
    if not KINDS[status.kind].is_rated:
        show_gauntlet(results.gauntlet(), form)
        return
    ranking = results.ranking(rank_by, all_versions)
    show_table(layouts.leaderboard(ranking.rows, status.unit), form)
    resume = f"arena resume --tournament {status.tournament}"
    if KINDS[status.kind].follows_league and status.state != "running":
        if any(row.provisional and row.current for row in ranking.rows):
            say(f"Some versions are provisional. To place them firmly: {resume}")
    elif status.state != "finished":
        done = f"{status.matches_done:,} of {status.matches_planned:,} matches"
        say(f"Tournament {status.tournament} is {status.state}: {done}.")
    if status.updating and status.state == "running":
        say("The ratings are updating: the latest results are not in them yet.")
    elif status.updating:
        say(f"The latest results are not in the ratings yet. To update them: {resume}")
    if status.matches_void:
        say(f"Void, and not rated: {count(status.matches_void, 'match')}. See: arena status")
    if status.matches_short_handed:
        matches = count(status.matches_short_handed, "match")
        say(f"{matches} had fewer than two working bots. See: arena faults")
    for notice in notices.of_leaderboard(status, ranking):
        say(str(notice))


def status(
    context: typer.Context, tournament: Tournament = None, form: Form = Format.TABLE
) -> None:
    """Show how far a tournament has come."""
    league = league_of(context)
    # This comes first, since duels use tokens even in a folder that has no tournament.
    if used := league.tokens_used():
        say(f"The league has used {used:,} tokens.")
    results = league.results(tournament)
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
    status = results.status()
    meetings = results.versus()
    if not KINDS[status.kind].is_rated:
        bots = list(dict.fromkeys(meeting.bot for meeting in meetings))
        opponents = list(dict.fromkeys(meeting.opponent for meeting in meetings))
    else:
        bots = opponents = [row.bot for row in results.leaderboard()]
    show_table(layouts.versus(meetings, bots, opponents), form)
    if form is Format.TABLE:
        say(f"Each row's lead over each column, per {status.unit}, with its 95% interval.")
        if any(meeting.forfeits for meeting in meetings):
            say("* One of the two forfeited some of their matches, which count against it.")
    for line in notices.about_games(status):
        say(line)


def stats(
    context: typer.Context, bot: Bot, tournament: Tournament = None, form: Form = Format.TABLE
) -> None:
    """Show a bot's move times, its faults, and the game's figures for it."""
    show_table(layouts.stats(league_of(context).results(tournament).stats(bot)), form)


def faults(
    context: typer.Context,
    bot: Annotated[str | None, typer.Argument(help="List only this bot's faults.")] = None,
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
        show(f"{describe_stored_fault(row)}\n  Reproduce it: {command}\n")
    if not rows:
        show("No faults.")


def logs(context: typer.Context, bot: Bot, tournament: Tournament = None) -> None:
    """Show what a bot printed."""
    legs = league_of(context).results(tournament).logs(bot)
    if legs:
        show(layouts.log_text(legs))
    else:
        say(f"{bot} printed nothing.")


def replay(
    context: typer.Context,
    match: Annotated[int, typer.Option(metavar="N", help="The match's number.")] = 1,
    leg: Annotated[int, typer.Option(metavar="N", help="The leg of that match.")] = 1,
    board: Annotated[int, typer.Option(metavar="N", help="The board in that leg.")] = 1,
    tournament: Tournament = None,
    positions: Annotated[
        bool, typer.Option("--positions", help="Show the position after each step.")
    ] = False,
    notes: Annotated[
        bool, typer.Option("--notes", help="Add each move's output, prompts and replies.")
    ] = False,
) -> None:
    """Show one game, move by move."""
    results = league_of(context).results(tournament)
    show(results.replay(match, leg, board, positions=positions, notes=notes))


class ExportFormat(StrEnum):
    JSON = "json"
    CSV = "csv"


def export(
    context: typer.Context,
    tournament: Tournament = None,
    form: Annotated[
        ExportFormat,
        typer.Option("--format", case_sensitive=False, help="The format of the output."),
    ] = ExportFormat.JSON,
    *,
    decisions: Annotated[
        bool,
        typer.Option(
            "--decisions", help="Write each decision: what was sent, and what was played."
        ),
    ] = False,
    bot: Annotated[
        str | None, typer.Option("--bot", metavar="BOT", help="Only this bot's decisions.")
    ] = None,
) -> None:
    """Write every game: as a line of JSON, or as a row of CSV for each of its seats."""
    if bot is not None and not decisions:
        raise InputError("--bot chooses whose decisions to write, so it needs --decisions.")
    results = league_of(context).results(tournament)
    if form is ExportFormat.JSON:
        for row in results.decisions(bot) if decisions else results.export():
            print(_as_json(vars(row)))
    elif decisions:
        keys = [field.name for field in fields(Decision)]
        write_csv(sys.stdout, keys, map(_with_json_cells, results.decisions(bot)))
    else:
        keys = [field.name for field in fields(SeatRecord)]
        write_csv(sys.stdout, keys, map(vars, results.seats()))
    sys.stdout.flush()


def _as_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _with_json_cells(decision: Decision) -> dict[str, Any]:
    """The decision as a row of CSV. What may be a list or a map is written as JSON."""
    row = vars(decision)
    return row | {key: _as_json(row[key]) for key in ("view", "events", "legal", "action")}


@with_settings("rank_by")
def report(
    context: typer.Context,
    *,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")] = Path("report"),
    anonymous: Annotated[
        bool,
        typer.Option(
            "--anonymous", help="Show aliases, not names. `arena authors` says whose they are."
        ),
    ] = False,
    tournament: Tournament = None,
    settings: dict[str, Any],
) -> None:
    """Write a static site of the results, with a replay viewer."""
    results = league_of(context).results(tournament)
    show(str(results.report(out, anonymous=anonymous, **settings)))
