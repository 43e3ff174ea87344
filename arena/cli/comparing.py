"""The commands that compare bots on the same boards."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from arena.bots.params import parse_param_flag
from arena.cli.console import progress, say, show_table
from arena.cli.options import Bot, Cluster, Form, Seed, league_of, with_settings
from arena.errors import InputError
from arena.model.rows import Duel, GauntletResult
from arena.reports import layouts, notices
from arena.reports.tables import Format
from arena.text import count

Field = Annotated[
    list[str] | None,
    typer.Option(
        metavar="BOT", help="An opponent. Default: house bots, or each other at two seats."
    ),
]
Margin = Annotated[float, typer.Option(help="A gap in payoff that counts as equal.")]
Duration = Annotated[str, typer.Option("--for", metavar="TIME", help="At most.")]
MinBoards = Annotated[
    int, typer.Option(metavar="N", min=0, help="Play at least these, for a narrower interval.")
]
InProcess = Annotated[
    bool,
    typer.Option("--in-process", help="Faster, for Python bots you trust: no sandbox or clock."),
]


class Requirement(StrEnum):
    BETTER = "better"
    NOT_WORSE = "not-worse"


@with_settings()
def duel(
    context: typer.Context,
    a: Bot,
    b: Bot,
    *,
    field: Field = None,
    margin: Margin = 0.05,
    duration: Duration = "10m",
    min_boards: MinBoards = 0,
    require: Annotated[Requirement | None, typer.Option(help="Exit with 1 unless A is.")] = None,
    seed: Seed = None,
    cluster: Cluster = None,
    in_process: InProcess = False,
    form: Form = Format.TABLE,
    settings: dict[str, Any],
) -> None:
    """Find out whether A is better than B, in as few games as will do."""
    with progress() as update:

        def report(it: Duel) -> None:
            text = f"{count(it.boards, 'board')}: {layouts.signed(it.difference)}"
            text += f" ({layouts.interval(it.low, it.high)})"
            update(text if it.boards else "Playing the first boards", it.boards, None)

        result = league_of(context).duel(
            a,
            b,
            field=field or (),
            margin=margin,
            duration=duration,
            min_boards=min_boards,
            seed=seed,
            cluster=cluster,
            in_process=in_process,
            progress=report,
            **settings,
        )
    show_table(layouts.duel(result), form)
    for line in notices.about_duel(result):
        say(line)
    if require and not result.meets(require):
        say(f"The requirement ({require}) is not met.")
        raise typer.Exit(1)


@with_settings()
def gauntlet(
    context: typer.Context,
    bots: Annotated[list[str] | None, typer.Argument(help="Default: the league's.")] = None,
    *,
    field: Field = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="BOT", help="Give each a verdict against this one.")
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=V1,V2", help="Make a candidate of each value. Repeatable."),
    ] = None,
    best: Annotated[bool, typer.Option("--best", help="Find the best, dropping the rest.")] = False,
    margin: Margin = 0.05,
    duration: Duration = "10m",
    min_boards: MinBoards = 0,
    seed: Seed = None,
    cluster: Cluster = None,
    in_process: InProcess = False,
    form: Form = Format.TABLE,
    settings: dict[str, Any],
) -> None:
    """Have candidates play the same boards against one field: to grade them, or pick one."""
    with progress() as update:

        def report(it: GauntletResult) -> None:
            boards = max((row.boards for row in it.candidates), default=0)
            left = sum(row.verdict == "undecided" for row in it.candidates)
            update(
                f"{count(boards, 'board')}, {left} of {len(it.candidates)} undecided", boards, None
            )

        result = league_of(context).gauntlet(
            *bots or (),
            field=field or (),
            baseline=baseline,
            params=read_params(param),
            best=best,
            margin=margin,
            duration=duration,
            min_boards=min_boards,
            seed=seed,
            cluster=cluster,
            in_process=in_process,
            progress=report,
            **settings,
        )
    show_gauntlet(result, form)
    if result.ending == "forfeits":
        raise typer.Exit(1)


def show_gauntlet(it: GauntletResult, form: Format) -> None:
    show_table(layouts.gauntlet(it), form)
    for line in notices.about_gauntlet(it):
        say(line)
    if it.ending == "time" and it.tournament:
        say(f"To play on: arena resume --tournament {it.tournament}")


def read_params(flags: list[str] | None) -> dict[str, list[Any]]:
    params: dict[str, list[Any]] = {}
    for name, values in map(parse_param_flag, flags or ()):
        if name in params:
            raise InputError(f"--param {name} is given twice. Write its values as {name}=1,2.")
        params[name] = list(values)
    return params
