"""Decides whether a bot's action is legal, and says why not."""

import json
import reprlib
from contextlib import suppress
from typing import Any

from arena.games import Action, OpenActions, State
from arena.games.base import Legal
from arena.games.plain import FlawError
from arena.games.stepper import Choice, pack, unpack
from arena.model.faults import FaultError, FaultKind, InvalidMoveError
from arena.text import printable
from protocol.codec import as_sent

_MAX_VIEW_TEXT = 4000
_MAX_REASON = 1000
_MAX_ANSWER_TEXT = 200
_MAX_LISTED = 60
_SIMPLE = (str, int)

_brief = reprlib.Repr()
_brief.maxlevel = 3
_brief.maxlist = 20
_brief.maxdict = 8


def judge(action: object, legal: Legal, view: object, state: State | None = None) -> Choice:
    """Return `action` as a choice. Raises FaultError if it is illegal, quoting the bot's `view`.

    If the `state` is given, the game is asked to add its own reason. An action that is legal but
    invalid raises InvalidMoveError, which holds the choice.
    """
    if isinstance(legal, OpenActions):
        return _judge_open(action, legal, view)
    # The quick way, for the usual actions. Types are compared too, since 1 == True == 1.0.
    if type(action) in _SIMPLE and action in legal:
        index = legal.index(action)
        if type(legal[index]) is type(action):
            return index
    listed = as_sent(legal)
    for index, candidate in enumerate(listed):
        if _same(action, candidate):
            return index
    answer = _show_answer(action)
    raise FaultError(
        FaultKind.ILLEGAL,
        f"It played {answer}; {_explain(action, listed, state)}\nIts view: {_show_view(view)}",
        answer=answer,
    )


def _judge_open(action: object, legal: OpenActions, view: object) -> bytes:
    try:
        # Only plain data goes further: the action is stored, exported and shown to other bots.
        choice = pack(action, "The action")
    except FlawError as flaw:
        raise _refusal(action, f"{flaw}.", view) from None
    try:
        reason = legal.why_illegal(unpack(choice))
    except (Exception, SystemExit) as error:
        # Without the error's text, which could quote what the game keeps from this seat.
        reason = f"The game could not read it ({type(error).__name__})."
    if reason:
        raise _refusal(action, f"{str(reason)[:_MAX_REASON]}{_hint(action)}", view)
    if legal.why_invalid and (reason := legal.why_invalid(unpack(choice))):
        reason = str(reason)[:_MAX_REASON]
        refusal = _refusal(action, reason, view)
        raise InvalidMoveError(refusal.detail, refusal.answer, reason, choice)
    return choice


def _same(action: Any, legal: Any) -> bool:
    """Whether the two are equal, and of the same types throughout."""
    if type(action) is not type(legal):
        # JavaScript has no way to send 2.0 but as 2.
        return type(action) is int and type(legal) is float and action == legal
    if type(legal) is list:
        return len(action) == len(legal) and all(map(_same, action, legal))
    if type(legal) is dict:
        same_keys = action.keys() == legal.keys()
        return same_keys and all(_same(action[key], legal[key]) for key in legal)
    return bool(action == legal)


def _explain(action: object, legal: list[Action], state: State | None) -> str:
    """Say which actions were legal, with any hint as to why `action` is not among them."""
    listed = ", ".join(map(reprlib.repr, legal[:_MAX_LISTED]))
    if len(legal) > _MAX_LISTED:
        listed += ", ..."
    text = f"legal were {listed}.{_hint(action)}"
    if action is not None and type(action) not in map(type, legal):
        given, wanted = type(action).__name__, type(legal[0]).__name__
        text += f" Its action has the type {given}, not {wanted}."
    if state is not None:
        with suppress(Exception):  # A strange answer must not become the game's failure.
            text = f"{text} {state.why_illegal(action)[:_MAX_REASON]}".strip()
    return text


def _hint(action: object) -> str:
    return " It returned nothing: is a `return` missing?" if action is None else ""


def _refusal(action: object, reason: str, view: object) -> FaultError:
    """The fault for an open action that is illegal."""
    answer = _show_answer(action)
    detail = f"It played {answer}. {reason}\nIts view: {_show_view(view)}"
    return FaultError(FaultKind.ILLEGAL, detail, answer=answer, why_illegal=reason)


def _show_answer(action: object) -> str:
    answer = printable(_brief.repr(action))
    if len(answer) > _MAX_ANSWER_TEXT:
        answer = answer[: _MAX_ANSWER_TEXT - len("...")] + "..."
    return answer


def _show_view(view: object) -> str:
    return json.dumps(as_sent(view), default=repr)[:_MAX_VIEW_TEXT]
