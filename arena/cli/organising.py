"""The commands that run tournaments."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.api import league as api
from arena.api.games import check_game, list_games, load_game
from arena.api.reading.results import Results
from arena.cli.console import Update, progress, say, show, show_table
from arena.cli.options import (
    Cluster,
    Form,
    Seed,
    Tournament,
    league_of,
    with_length,
    with_settings,
)
from arena.cli.reading import show_leaderboard
from arena.games import catalog
from arena.games.programs.game import GameProgram
from arena.model.rows import Progress
from arena.reports import layouts
from arena.reports.tables import Format
from arena.tournament.all_kinds import KINDS
from arena.units import show_duration

_MUCH_STARTING = 1 / 3
"""The share of a run's time, spent on starting bots, that is worth a word of advice."""


def demo(form: Form = Format.TABLE) -> None:
    """Run a short tournament of the sample bots, in a scratch league."""
    with _games_bar() as update:
        rows = api.demo(update)
    show_table(layouts.leaderboard(rows, catalog.find(catalog.DEFAULT).unit), form)


@with_settings("play", "ranking")
@with_length
def run(
    context: typer.Context,
    bots: Annotated[
        list[str] | None, typer.Argument(help="The bots that play. Default: every active bot.")
    ] = None,
    *,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", help="Play only the N best bots of the latest tournament."),
    ] = None,
    title: Annotated[
        str, typer.Option(metavar="TEXT", help="A title, shown in lists and in the report.")
    ] = "",
    rolling: Annotated[
        bool,
        typer.Option("--rolling", help="Let new bots and versions join as they are submitted."),
    ] = False,
    seed: Seed = None,
    cluster: Cluster = None,
    form: Form = Format.TABLE,
    length: dict[str, Any],
    settings: dict[str, Any],
) -> None:
    """Play a new tournament of each active bot's newest version."""
    league = league_of(context)
    with _games_bar(advise=True) as update, _resumable():
        results = league.run(
            *bots or (),
            top=top,
            title=title,
            rolling=rolling,
            seed=seed,
            cluster=cluster,
            progress=update,
            **length,
            **settings,
        )
    _conclude(results, form, update.is_out_of_tokens)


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
    """Finish the latest tournament, or make it longer with one of the Length flags."""
    with _games_bar(advise=True) as update, _resumable():
        results = league_of(context).resume(
            tournament=tournament, cluster=cluster, progress=update, **length, **settings
        )
    _conclude(results, form, update.is_out_of_tokens)


@with_settings("players", "rules")
def games(
    game: Annotated[str | None, typer.Argument(help="A game to check.")] = None,
    *,
    form: Form = Format.TABLE,
    settings: dict[str, Any],
) -> None:
    """List the games and their options, or check that one is fit to play."""
    if game:
        show_table(layouts.games([check_game(game, **settings)]), form)
        if isinstance(load_game(game, **settings), GameProgram):
            say(f"{game} can be played. To try a starter: arena check STARTER --game {game}")
        else:
            say(f"{game} passes the conformance check.")
    else:
        show_table(layouts.games(list_games()), form)
        say(
            "Also: FILE.py, a FOLDER with a game.toml, openspiel:NAME, kaggle:NAME, textarena:NAME."
        )


def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The zip to write, such as league.zip.")],
) -> None:
    """Copy the whole league into a zip, even while it is being played or served."""
    written = league_of(context).backup(file)
    show(f"Wrote {written}. To restore it, unzip it into an empty folder.")
    say("It holds the secret seeds and everybody's code, so keep it from entrants.")


def _conclude(results: Results, form: Format, is_out_of_tokens: bool) -> None:
    """Show the leaderboard at the end of a run. Exit with status 1 if every match was void."""
    status = results.status()
    if status.state != "finished" and KINDS[status.kind].has_planned_end:
        cause = "The tokens are used up" if is_out_of_tokens else "Time is up"
        say(
            f"{cause}, with {status.matches_done} of {status.matches_planned} matches played."
            " To play the rest: arena resume"
        )
    show_leaderboard(results, form)
    if status.matches_void == status.matches_done > 0:
        raise typer.Exit(1)


@contextmanager
def _resumable() -> Iterator[None]:
    """After Ctrl-C, tell the user how to carry on."""
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted. Every finished match is stored. To carry on: arena resume")
        raise


class _GamesBar:
    """The `progress` callback of a run. It shows each report, and keeps what the end needs."""

    def __init__(self, update: Update) -> None:
        self.starting_share = 0.0
        self.is_out_of_tokens = False
        self._update = update

    def __call__(self, so_far: Progress) -> None:
        self.starting_share = so_far.starting_share
        self.is_out_of_tokens = so_far.out_of_tokens
        text = f"{so_far.games_done:,}/{so_far.games_planned:,} games"
        text += f", {so_far.matches_done:,}/{so_far.matches_planned:,} matches"
        if so_far.tokens:
            text += f", {so_far.tokens:,} tokens"
        if so_far.seconds_left:
            text += f", {show_duration(max(1, round(so_far.seconds_left)))} left"
        self._update(text, so_far.games_done, so_far.games_planned)


@contextmanager
def _games_bar(advise: bool = False) -> Iterator[_GamesBar]:
    """Show the progress of a run. With `advise`, say afterwards if starting the bots was slow."""
    with progress() as update:
        bar = _GamesBar(update)
        yield bar
    if advise and bar.starting_share > _MUCH_STARTING:
        say(
            f"Starting the bots took {bar.starting_share:.0%} of the time."
            " A tournament with more --boards starts them less often."
        )
