"""The commands that manage a league's bots and authors."""

from pathlib import Path
from typing import Annotated, Any

import typer

from arena.api.entering.submit import Submission
from arena.cli.comparing import duel_progress, read_params, show_duel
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
            "--from",
            metavar="DOWNLOAD",
            help="Enter one bot for each author in a course system's zip or folder.",
        ),
    ] = None,
    groups: Annotated[
        bool | None,
        typer.Option(help="Whether the download is by groups. Default: as its names show."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The bot's name. Default: from its bot.toml or its path.")
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Set a parameter of the bot. Repeat it for more."),
    ] = None,
    check: Annotated[bool, typer.Option(help="First try each bot in a short game.")] = True,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="LINK",
            envvar="ARENA_SERVER",
            help="Upload the bot to a contest's site, by your upload link or personal link.",
        ),
    ] = None,
    test: Annotated[
        bool,
        typer.Option(
            "--test", help="With --server: do not enter it, but compare it with your version there."
        ),
    ] = False,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A rival in the test. Repeat it. Default: the field."),
    ] = None,
    form: Form = Format.TABLE,
    settings: dict[str, Any],
) -> None:
    """Enter bots, or new versions of them."""
    league = league_of(context)
    params = read_params(param)
    if any(len(values) > 1 for values in params.values()):
        raise InputError(
            "A submission has one value for each --param. `arena gauntlet` tries more."
        )
    one_each = {key: value for key, [value] in params.items()}
    options: dict[str, Any] = {
        "name": name,
        "check": check,
        "params": one_each,
        "against": against or (),
    }
    if download is not None:
        if server is not None:
            raise InputError("--from is for this league, so give no --server or ARENA_SERVER.")
        if bots or name or params or test or against:
            raise InputError(
                "--from takes a whole download, so give no bots, --name, --param or --test."
            )
        submissions = league.submit_from(download, check=check, groups=groups, **settings)
    elif groups is not None:
        raise InputError("--groups and --no-groups are for a download. Name one with --from.")
    elif bots and test:
        with duel_progress() as report:
            duel = league.submit(
                *bots, server=server, test=True, progress=report, **options, **settings
            )
        show_duel(duel, form)
        return
    elif bots:
        submissions = league.submit(*bots, server=server, **options, **settings)
    else:
        raise InputError("Name a bot to submit, or give a class's download with --from.")
    _show_submissions(submissions, form)
    if bots and all(isinstance(submission.error, InputError) for submission in submissions):
        raise typer.Exit(2)  # Every name or path was wrong, which is no fault of a bot's.
    if any(submission.error for submission in submissions):
        raise typer.Exit(1)


def _show_submissions(submissions: list[Submission], form: Format) -> None:
    for submission in submissions:
        if submission.error:
            say(f"{submission.given} is refused. {submission.error}")
        elif form is Format.TABLE:
            unchanged = "" if submission.new else ", unchanged"
            show(f"{submission.bot}: version {submission.version}{unchanged}")
    if form is not Format.TABLE:
        rows = [
            vars(submission) | {"error": str(submission.error) if submission.error else None}
            for submission in submissions
        ]
        show_table(layouts.submissions(rows), form)


def bots(context: typer.Context, form: Form = Format.TABLE) -> None:
    """List the submitted bots."""
    show_table(layouts.bots(league_of(context).bots()), form)


def authors(
    context: typer.Context,
    add: Annotated[
        Path | None, typer.Option(metavar="FILE", help="First add the people in this class list.")
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The class list's encoding, such as cp1250. Default: a guess."
        ),
    ] = None,
    form: Form = Format.TABLE,
) -> None:
    """List the authors, each with their alias, their bot and their last refusal."""
    show_table(layouts.authors(league_of(context).authors(add, encoding=encoding)), form)


def retire(context: typer.Context, bots: Bots) -> None:
    """Leave bots out of later play. Their results stay."""
    names = league_of(context).retire(*bots)
    for name in [names] if isinstance(names, str) else names:
        show(f"{name} is retired. Submit it again to bring it back.")


def disqualify(
    context: typer.Context,
    bots: Bots,
    undo: Annotated[
        bool, typer.Option("--undo", help="Bring them back into the rankings.")
    ] = False,
) -> None:
    """Take bots out of every ranking, past ones too. The rest are rated again."""
    for name in league_of(context).disqualify(*bots, undo=undo):
        if undo:
            show(f"{name} is back in the rankings.")
        else:
            show(f"{name} is disqualified. To end that: --undo.")


def rename(
    context: typer.Context, old: Bot, new: Annotated[str, typer.Argument(help="Its new name.")]
) -> None:
    """Give a bot another name. It keeps its versions and results."""
    show(f"{old} is now {league_of(context).rename(old, new)}.")


def feedback(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")] = Path(
        "feedback"
    ),
    tournament: Tournament = None,
) -> None:
    """Write a folder for each bot's author: its standing or refusal, figures, faults and logs."""
    folders = league_of(context).feedback(out, tournament=tournament)
    show(f"Wrote {count(len(folders), 'folder')} in {out}.")
