"""Decides whether a bot's action is legal, and says why not."""

import json
import reprlib
from contextlib import suppress
from typing import Any

from arena.games import Action, OpenActions, State
from arena.games.base import Legal
from arena.games.plain import FlawError
from arena.games.stepper import Choice, pack, unpack
from arena.model.faults import FaultError, FaultKind
from arena.text import printable
from protocol.codec import as_sent

_MAX_VIEW_TEXT = 4000
_MAX_REASON = 1000
_MAX_ANSWER_TEXT = 200
_MAX_LISTED = 60
_SIMPLE = (str, int)

_brief = reprlib.Repr()
_brief.maxlevel, _brief.maxlist, _brief.maxdict = 3, 20, 8


def judge(action: object, legal: Legal, view: object, state: State | None = None) -> Choice:
    """`action` as a choice. Raises FaultError if it is illegal, quoting the bot's `view`."""
    if isinstance(legal, OpenActions):
        return _judge_open(action, legal, view)
    if type(action) in _SIMPLE and action in legal:
        place = legal.index(action)
        if type(legal[place]) is type(action):
            return place
    listed = as_sent(legal)
    for place, candidate in enumerate(listed):
        if _same(action, candidate):
            return place
    raise _illegal(action, _explain(action, listed, state), view)


def _judge_open(action: object, legal: OpenActions, view: object) -> bytes:
    try:
        # Only plain data goes further: the action is stored, exported and shown to other bots.
        choice = pack(action, "The action")
    except FlawError as flaw:
        raise _illegal(action, f". {flaw}.", view) from None
    try:
        reason = legal.why_illegal(unpack(choice))
    except (Exception, SystemExit) as error:
        # Without the error's text, which could quote what the game keeps from this seat.
        reason = f"The game could not read it ({type(error).__name__})."
    if reason:
        raise _illegal(action, f". {str(reason)[:_MAX_REASON]}{_hint(action)}", view)
    return choice


def _same(action: Any, legal: Any) -> bool:
    if type(action) is not type(legal):
        # JavaScript has no way to send 2.0 but as 2.
        return type(action) is int and type(legal) is float and action == legal
    if type(legal) is list:
        return len(action) == len(legal) and all(map(_same, action, legal))
    if type(legal) is dict:
        return action.keys() == legal.keys() and all(_same(action[k], legal[k]) for k in legal)
    return bool(action == legal)


def _explain(action: object, legal: list[Action], state: State | None) -> str:
    listed = ", ".join(map(reprlib.repr, legal[:_MAX_LISTED]))
    text = f"; legal were {listed}{', ...' if len(legal) > _MAX_LISTED else ''}.{_hint(action)}"
    if action is not None and type(action) not in map(type, legal):
        given, wanted = type(action).__name__, type(legal[0]).__name__
        text += f" Its action has the type {given}, not {wanted}."
    if state is not None:
        with suppress(Exception):  # A strange answer must not become the game's failure.
            text = f"{text} {state.why_illegal(action)[:_MAX_REASON]}".strip()
    return text


def _hint(action: object) -> str:
    return " It returned nothing: is a `return` missing?" if action is None else ""


def _illegal(action: object, reason: str, view: object) -> FaultError:
    """`reason` goes on from "It played ...", so it begins with punctuation."""
    answer = printable(_brief.repr(action))
    if len(answer) > _MAX_ANSWER_TEXT:
        answer = answer[: _MAX_ANSWER_TEXT - 3] + "..."
    seen = json.dumps(as_sent(view), default=repr)[:_MAX_VIEW_TEXT]
    detail = f"It played {answer}{reason}\nIts view: {seen}"
    return FaultError(FaultKind.ILLEGAL, detail, answer=answer)
