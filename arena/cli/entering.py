"""The commands that manage a league's bots and authors."""

from pathlib import Path
from typing import Annotated, Any

import typer

from arena.api.entering.submit import Submission
from arena.cli.comparing import read_params
from arena.cli.console import say, show, show_table
from arena.cli.options import Bot, Form, Tournament, league_of, with_settings
from arena.errors import InputError
from arena.reports import layouts
from arena.reports.tables import Format
from arena.text import count

Bots = Annotated[list[str], typer.Argument(help="Submitted bots, by name or path.")]


@with_settings()
def submit(
    context: typer.Context,
    bots: Annotated[
        list[str] | None, typer.Argument(help="Scripts, folders, archives or sample:NAME.")
    ] = None,
    *,
    download: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="DOWNLOAD", help="A class's zip or folder: a bot an author."
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(help="In place of the name from its path.")] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A parameter. Repeatable.")
    ] = None,
    check: Annotated[bool, typer.Option(help="First play a short trial.")] = True,
    server: Annotated[
        str | None,
        typer.Option(metavar="LINK", envvar="ARENA_SERVER", help="Upload it, by your own link."),
    ] = None,
    form: Form = Format.TABLE,
    settings: dict[str, Any],
) -> None:
    """Enter bots, or new versions of them."""
    league, params = league_of(context), read_params(param)
    if any(len(values) > 1 for values in params.values()):
        raise InputError(
            "A submission has one value for each --param. `arena gauntlet` tries more."
        )
    if download is not None:
        if server is not None:
            raise InputError("--from is for this league, so give no --server or ARENA_SERVER.")
        if bots or name or params:
            raise InputError("--from takes a whole download, so give no bots, --name or --param.")
        submissions = league.submit_from(download, check=check, **settings)
    elif bots:
        one_each = {key: value for key, [value] in params.items()}
        submissions = league.submit(
            *bots, name=name, check=check, params=one_each, server=server, **settings
        )
    else:
        raise InputError("Name a bot to submit, or give a class's download with --from.")
    _show_submissions(submissions, form)
    if errors := [each.error for each in submissions if each.error]:
        mistyped = len(errors) == len(bots or ()) and all(isinstance(e, InputError) for e in errors)
        raise typer.Exit(2 if mistyped else 1)


def _show_submissions(submissions: list[Submission], form: Format) -> None:
    for each in submissions:
        if each.error:
            say(f"{each.given} is refused. {each.error}")
        elif form is Format.TABLE:
            show(f"{each.bot}: version {each.version}{'' if each.new else ', unchanged'}")
    if form is not Format.TABLE:
        rows = [vars(it) | {"error": str(it.error) if it.error else None} for it in submissions]
        show_table(layouts.submissions(rows), form)


def bots(context: typer.Context, form: Form = Format.TABLE) -> None:
    """List the submitted bots."""
    show_table(layouts.bots(league_of(context).bots()), form)


def authors(
    context: typer.Context,
    add: Annotated[Path | None, typer.Option(metavar="FILE", help="A class list to add.")] = None,
    form: Form = Format.TABLE,
) -> None:
    """List the authors, with their aliases, who has no entry, and each one's last refusal."""
    show_table(layouts.authors(league_of(context).authors(add)), form)


def retire(context: typer.Context, bots: Bots) -> None:
    """Leave bots out of later play. Their results stay."""
    names = league_of(context).retire(*bots)
    for name in [names] if isinstance(names, str) else names:
        show(f"{name} is retired. Submit it again to bring it back.")


def disqualify(
    context: typer.Context,
    bots: Bots,
    undo: Annotated[bool, typer.Option("--undo", help="Bring them back.")] = False,
) -> None:
    """Take bots out of every ranking, past ones too. The rest are rated again."""
    for name in league_of(context).disqualify(*bots, undo=undo):
        show(
            f"{name} is {'back in the rankings' if undo else 'disqualified. To end that: --undo'}."
        )


def rename(context: typer.Context, old: Bot, new: str) -> None:
    """Give a bot another name. It keeps its versions and results."""
    show(f"{old} is now {league_of(context).rename(old, new)}.")


def feedback(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("feedback"),
    tournament: Tournament = None,
) -> None:
    """Write a folder for each bot's author: its standing or refusal, figures, faults and logs."""
    folders = league_of(context).feedback(out, tournament=tournament)
    show(f"Wrote {count(len(folders), 'folder')} in {out}.")
