"""The commands for a bot's author."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.api.authoring.reproduction import Reproduction
from arena.cli.console import show
from arena.cli.options import Bot, Seed, Tournament, league_of, with_settings
from arena.model.rows import Decision
from arena.reports.faults import describe_fault
from arena.text import count
from arena.units import show_duration

_NEAR_THE_LIMIT = 0.8
"""The share of the move time above which `check` warns of a slow move."""


@with_settings("game")
def new(
    context: typer.Context,
    path: Annotated[
        Path, typer.Argument(help="What to write: a script such as mine.py, or a folder.")
    ],
    language: Annotated[
        str | None,
        typer.Option(help="python, javascript, c, c++, rust or java; or a game program's own."),
    ] = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Write a working starter bot for the league's game."""
    written = shlex.quote(str(league_of(context).new_bot(path, language, **settings)))
    show(f"Wrote {written}. Try it with: arena check {written}")


@with_settings()
def check(context: typer.Context, bot: Bot, *, settings: dict[str, Any]) -> None:
    """Try a bot in a short game, and explain what is wrong with it."""
    checkup = league_of(context).check(bot, **settings)
    show(
        checkup.problem
        or f"{checkup.bot} is fine: it made {count(checkup.moves, 'move')} without a fault."
    )
    for warning in checkup.warnings:
        show(warning)
    if checkup.calls is not None:
        show(f"It made {count(checkup.calls, 'call')} to models, of {checkup.tokens:,} tokens.")
    if checkup.slowest is not None:
        share = checkup.slowest / checkup.move_time
        which = "move nearest to its limit" if checkup.is_line_bot else "slowest move"
        text = (
            f"Its {which} took {show_duration(checkup.slowest)},"
            f" {share:.0%} of the {show_duration(checkup.move_time)} limit."
        )
        if checkup.is_line_bot and share > _NEAR_THE_LIMIT:
            text += " That leaves little room: one move over the limit loses the game."
        elif share > 1:
            text += " The excess comes out of its bank, and it forfeits once that is empty."
        elif share > _NEAR_THE_LIMIT:
            text += " That leaves little room: longer moves drain its bank."
        show(text)
    if checkup.start_charged:
        show(
            f"Its start time was {show_duration(checkup.start_charged)} as charged, which each"
            f" {'game' if checkup.is_line_bot else 'leg'} repeats."
            f" Real time elapsed: {show_duration(checkup.start_time)} to start, and"
            f" {show_duration(checkup.elapsed)} in all."
        )
    raise typer.Exit(0 if checkup.passed else 1)


@with_settings("sandbox")
def debug(
    context: typer.Context,
    fault: Annotated[
        str | None,
        typer.Argument(
            help="A fault's id, a .fault or .move file, or a bot's name for its first fault."
            " With --move and no file, the bot to run."
        ),
    ] = None,
    bot: Annotated[
        str | None, typer.Argument(help="A fixed copy, to run instead of the bot.")
    ] = None,
    *,
    break_in: Annotated[
        bool, typer.Option("--break", help="Enter Python's debugger at the move in question.")
    ] = False,
    match: Annotated[int | None, typer.Option(metavar="N", help="The match of the move.")] = None,
    leg: Annotated[int | None, typer.Option(metavar="N", help="The leg of that match.")] = None,
    board: Annotated[int | None, typer.Option(metavar="N", help="The board in that leg.")] = None,
    move: Annotated[
        int | None, typer.Option(metavar="N", help="Stop at this move, as a replay numbers it.")
    ] = None,
    seat: Annotated[
        int | None, typer.Option(metavar="N", help="Whose move, if several seats made one at once.")
    ] = None,
    tournament: Tournament = None,
    settings: dict[str, Any],
) -> None:
    """Reproduce a fault or a move, with the bot in the foreground and no clock."""
    league = league_of(context)
    outcome = league.debug(
        fault,
        bot,
        tournament=tournament,
        break_in=break_in,
        match=match,
        leg=leg,
        board=board,
        move=move,
        seat=seat,
        **settings,
    )
    if outcome.decision:
        _show_move(bot or fault or outcome.decision.bot, outcome, outcome.decision)
        return
    assert outcome.fault is not None
    name = bot or outcome.fault.bot
    if outcome.kind:
        again = " again" if outcome.kind == outcome.fault.kind else ""
        show(describe_fault(name, outcome.kind, again, outcome.detail))
        if outcome.failed_earlier:
            show(f"That was {outcome.failed_earlier}, before the message of the recorded fault.")
        return
    action = _show_action(outcome.action, outcome.is_line_bot)
    if not outcome.checked:
        answer = f"played {action}, which only the game could check,"
    elif outcome.action is None:
        answer = "answered"
    else:
        answer = f"played {action}, which is legal,"
    took = show_duration(outcome.seconds)
    if outcome.too_slow:
        show(f"{name} {answer} but took {took}: too long again.")
    elif outcome.checked:
        show(f"{name} {answer} in {took}. The fault did not happen this time.")
    else:
        show(f"{name} {answer} in {took}.")


def _show_move(name: str, outcome: Reproduction, decision: Decision) -> None:
    """Say what the bot did when it was asked for a stored move, and what was played there."""
    if outcome.kind:
        show(describe_fault(name, outcome.kind, "", outcome.detail))
        if outcome.failed_earlier:
            show(f"That was {outcome.failed_earlier}, so it never reached move {decision.move}.")
    else:
        action = _show_action(outcome.action, outcome.is_line_bot)
        show(f"{name} played {action} in {show_duration(outcome.seconds)}.")
    if decision.by_default and decision.legal is None:
        show(f"In the game, {decision.bot} gave no answer.")
    elif decision.by_default:
        show(f"In the game, the default, {decision.action!r}, was played for {decision.bot}.")
    elif outcome.action == decision.action and not outcome.kind:
        show("That is what was played in the game.")
    else:
        action = _show_action(decision.action, outcome.is_line_bot)
        show(f"In the game, {decision.bot} played {action}.")


def _show_action(action: Any, is_line_bot: bool) -> str:
    """An action in quotes or brackets. A line bot's lines are joined, as in a replay."""
    return repr(" / ".join(action) if is_line_bot and action is not None else action)


@with_settings()
def play(
    context: typer.Context,
    bots: Annotated[
        list[str] | None, typer.Argument(help="Your opponents. House bots fill any other seats.")
    ] = None,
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
