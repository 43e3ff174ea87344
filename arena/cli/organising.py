"""The commands that enter bots and run tournaments."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from arena.api import league as api
from arena.api.games import check_game, list_games
from arena.api.results import Results
from arena.cli.console import progress, say, show, show_table
from arena.cli.options import (
    Bot,
    Cluster,
    Form,
    Seed,
    Tournament,
    league_of,
    with_length,
    with_settings,
)
from arena.cli.reading import show_leaderboard
from arena.errors import InputError
from arena.games import catalog
from arena.reports import layouts
from arena.reports.tables import Format
from arena.tournament.runner import Progress
from arena.units import show_duration


def demo(form: Form = Format.TABLE) -> None:
    """Run a short tournament of the sample bots, in a scratch league."""
    with _games_bar() as update:
        rows = api.demo(update)
    show_table(layouts.leaderboard(rows, catalog.find(catalog.DEFAULT).unit), form)


@with_settings()
def submit(
    context: typer.Context,
    bots: Annotated[list[str], typer.Argument(help="Scripts, folders, zips or sample:NAME.")],
    *,
    name: Annotated[str | None, typer.Option(help="In place of the name from its path.")] = None,
    check: Annotated[bool, typer.Option(help="First play a short trial.")] = True,
    settings: dict[str, Any],
) -> None:
    """Enter bots, or new versions of them."""
    submissions = league_of(context).submit(*bots, name=name, check=check, **settings)
    for each in submissions:
        if each.error:
            say(f"{each.given} is refused. {each.error}")
        else:
            show(f"{each.bot}: version {each.version}{'' if each.new else ', unchanged'}")
    if errors := [each.error for each in submissions if each.error]:
        mistyped = len(errors) == len(bots) and all(isinstance(e, InputError) for e in errors)
        raise typer.Exit(2 if mistyped else 1)


def bots(context: typer.Context, form: Form = Format.TABLE) -> None:
    """List the submitted bots."""
    show_table(layouts.bots(league_of(context).bots()), form)


def retire(context: typer.Context, bot: Bot) -> None:
    """Leave a bot out of later tournaments. Its results stay."""
    show(f"{league_of(context).retire(bot)} is retired. Submit it again to bring it back.")


@with_settings()
@with_length
def run(
    context: typer.Context,
    *,
    seed: Seed = None,
    cluster: Cluster = None,
    form: Form = Format.TABLE,
    length: dict[str, Any],
    settings: dict[str, Any],
) -> None:
    """Play a new tournament of each active bot's newest version."""
    league = league_of(context)
    with _games_bar() as update, _resumable():
        results = league.run(seed=seed, cluster=cluster, progress=update, **length, **settings)
    _conclude(results, form)


@with_settings("workers", "cores", "sandbox")
@with_length
def resume(
    context: typer.Context,
    *,
    tournament: Tournament = None,
    cluster: Cluster = None,
    form: Form = Format.TABLE,
    length: dict[str, Any],
    settings: dict[str, Any],
) -> None:
    """Finish the latest tournament. A length adds that much to it."""
    with _games_bar() as update, _resumable():
        results = league_of(context).resume(
            tournament=tournament, cluster=cluster, progress=update, **length, **settings
        )
    _conclude(results, form)


@with_settings("players", "rules")
def games(
    game: Annotated[str | None, typer.Argument(help="A game to check.")] = None,
    *,
    form: Form = Format.TABLE,
    settings: dict[str, Any],
) -> None:
    """List the games and their options, or check that one is fit to play."""
    show_table(layouts.games([check_game(game, **settings)] if game else list_games()), form)
    say(f"{game} passes the conformance check." if game else "Also: a .py file, or openspiel:NAME.")


def _conclude(results: Results, form: Format) -> None:
    status = results.status()
    if status.state != "finished":
        say(
            f"Time is up, with {status.matches_done} of {status.matches_planned} matches played."
            " To play the rest: arena resume"
        )
    show_leaderboard(results, form)
    if status.matches_void == status.matches_done > 0:
        raise typer.Exit(1)


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted. Every finished match is stored. To carry on: arena resume")
        raise


@contextmanager
def _games_bar() -> Iterator[Callable[[Progress], None]]:
    with progress() as update:

        def report(it: Progress) -> None:
            text = f"{it.games_done:,}/{it.games_planned:,} games"
            text += f", {it.matches_done:,}/{it.matches_planned:,} matches"
            if it.seconds_left:
                text += f", {show_duration(max(1, round(it.seconds_left)))} left"
            update(text, it.games_done, it.games_planned)

        yield report
