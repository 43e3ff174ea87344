"""The commands that run a contest's site, and let authors into it."""

from dataclasses import asdict, fields
from typing import Annotated, Any

import typer

from arena.api.entering.invitations import DEFAULT_HOST, DEFAULT_PORT, Invitation
from arena.cli.console import say, show, show_table
from arena.cli.options import Cluster, Form, Seed, league_of, with_settings
from arena.reports.tables import Format, Layout

Url = Annotated[
    str | None, typer.Option("--url", metavar="URL", help="The site's address, as authors see it.")
]


@with_settings("play", "ranking", "server")
def serve(
    context: typer.Context,
    *,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to listen on.")
    ] = DEFAULT_HOST,
    port: Annotated[
        int, typer.Option(metavar="N", help="The port to listen on. 0 takes a free one.")
    ] = DEFAULT_PORT,
    url: Url = None,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Show aliases, not names.")
    ] = False,
    private: Annotated[
        bool, typer.Option("--private", help="Show the site only to invited authors.")
    ] = False,
    title: Annotated[
        str, typer.Option(metavar="TEXT", help="The title, if a new tournament is started.")
    ] = "",
    seed: Seed = None,
    cluster: Cluster = None,
    settings: dict[str, Any],
) -> None:
    """Run a site where authors upload their bots, and the rolling tournament that ranks them."""
    from arena.web import server  # Here, since Flask is slow to import.

    server.serve(
        league_of(context),
        host=host,
        port=port,
        url=url,
        anonymous=anonymous,
        private=private,
        title=title,
        seed=seed,
        cluster=cluster,
        ready=lambda address: show(f"Listening on {address}"),
        **settings,
    )
    say("Stopped. Every upload and finished match is stored. To carry on: arena serve")


def invite(
    context: typer.Context,
    authors: Annotated[
        list[str] | None,
        typer.Argument(
            help="Whose links and passwords to replace. With no names, everybody who has no"
            " password gets one more link."
        ),
    ] = None,
    url: Url = None,
    revoke: Annotated[
        bool, typer.Option("--revoke", help="Shut them out, and give no new links.")
    ] = False,
    form: Form = Format.TABLE,
) -> None:
    """Make each author's personal link to the site. An unknown name makes a new author."""
    rows = league_of(context).invite(*authors or (), url=url, revoke=revoke)
    table = Layout(
        data=[asdict(row) for row in rows],
        keys=[field.name for field in fields(Invitation)],
        headers=("Author", "Link"),
        cells=[(_who(row), row.link or "revoked") for row in rows],
        left=(0, 1),
    )
    show_table(table, form)


def _who(row: Invitation) -> str:
    return row.author if row.member == row.author else f"{row.author}: {row.member}"
