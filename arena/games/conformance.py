"""Tries a game before a tournament depends on it, and names what is wrong with it."""

import json
import random
import reprlib
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.games.base import Action, Game, Legal, OpenActions, SimultaneousState, State
from arena.games.catalog import explain
from arena.games.chance import Chance
from arena.games.kaggle import KaggleGame
from arena.games.options import GameError
from arena.games.plain import FlawError, plain, tallies_of, wrong
from arena.games.stepper import DEFAULT, MismatchError, Stepper, pack
from arena.games.watchdog import StuckError, run_watched
from protocol.codec import MAX_ANSWER_BYTES, UnreadableError, decode_answer, encode

STUCK_SECONDS = 20
_MOST_ANSWER_BYTES = 4 << 20
MAX_ACTIONS = 100_000
"""Well below the limit in a match, since bots may play longer games than these."""
_MAX_GAMES = 8
_ENOUGH_ACTIONS = 1500
_BRIEF_STEPS = 5
_NEAR_MISS_TURNS = 6  # In each game. Trying one answer means playing the game again up to there.
_WRONG_ANSWERS: tuple[object, ...] = (None, "nonsense", -12345.5, ["nonsense"], {"non": "sense"})
_OWN_FILES = [Path(__file__).with_stem(name) for name in ("conformance", "stepper", "plain")]
_NOT_REPEATED = (
    "with the same Chance and the same moves. Take all randomness from the Chance, draw from it"
    " only in new_state() and apply(), and keep nothing that changes in the Game, a class or"
    " the module"
)


def check_game(game: Game) -> None:
    """Play a few games, and raise GameError at the first thing that would spoil a tournament."""
    check = _Check(game, brief=isinstance(game, KaggleGame))
    try:
        run_watched(check.run, lambda: check.progress, STUCK_SECONDS)
    except FlawError as flaw:
        problem = str(flaw)
    except StuckError as stuck:
        problem = _describe_loop(stuck.stack)
    except (Exception, SystemExit) as error:
        problem = _describe(error)
    else:
        return
    if isinstance(game, KaggleGame):
        problem += ". Try other rules, or a newer kaggle-environments"
    raise GameError(f"The game {game.name} fails its check {check.place}: {problem}.")


class _Check:
    """One game's check. It keeps its `place`, for the message if something goes wrong."""

    def __init__(self, game: Game, brief: bool) -> None:
        """A `brief` check is for Kaggle's games, which are slow, and of which only the rules and
        the installed version can be at fault. It plays two short games, and tries no near misses.
        """
        if brief:
            steps = min(game.rules["episodeSteps"], _BRIEF_STEPS)
            game = type(game)(game.players, {**game.rules, "episodeSteps": steps})
        self._brief = brief
        self.place = "in its set-up"
        self.progress = 0
        self._game = game
        self._names = [f"bot {seat}" for seat in range(game.players)]
        self._sendable: set[str] = set()
        self._near_miss_turns = 0

    def run(self) -> None:
        game = self._game
        plain(game.rules, "rules")
        units, limit = game.units(), game.answer_bytes
        if not _is_number(units) or not 0 < units < float("inf"):
            raise wrong("units()", units, "a number above 0")
        if type(limit) is not int or not MAX_ANSWER_BYTES <= limit <= _MOST_ANSWER_BYTES:
            span = f"a whole number from {MAX_ANSWER_BYTES:,} to {_MOST_ANSWER_BYTES:,}"
            raise wrong("answer_bytes", limit, span)
        type(game)(game.players, game.trial_rules())
        # Workers and replays make their own Game from these two.
        rebuilt = type(game)(game.players, game.rules)

        first = self._play(0)
        outcome, actions = _outcome(first.state), first.moves
        for number in range(1, 2 if self._brief else _MAX_GAMES):
            actions += self._play(number).moves
            if actions >= _ENOUGH_ACTIONS:
                break
        self.place = "when its first game is played again"
        for maker in (game, rebuilt):
            if self._replay(maker, first) != outcome:
                raise FlawError(f"it went differently {_NOT_REPEATED}")

    def _play(self, number: int) -> Stepper:
        """Game 0 is played as by forfeited seats, and the rest at random."""
        manner = "random actions" if number else "default actions (always the first legal one)"
        self.place = f"at the start of a game of {manner}"
        generator = random.getstate()
        board = Chance(f"conformance {number}")
        # The twin is asked no more than a replay asks, and moves in step to expose shared state.
        stepper, twin = Stepper(self._game, board, MAX_ACTIONS), Stepper(self._game, board)
        picker = board.fork("moves")
        events = (0, _wire([]))
        steps = next_look = 0
        self._near_miss_turns = 0 if self._brief else _NEAR_MISS_TURNS
        while stepper.legal:
            self.place = f"at action {stepper.moves + 1} of a game of {manner}"
            self._check_seats(stepper)
            if steps == next_look:
                # Ever more rarely, so that a long game costs little more than playing it.
                next_look += 1 + steps // 24
                self._check_turn(stepper, viewer=steps % self._game.players)
                events = self._check_events(stepper.state, events)
            if _turn(twin) != _turn(stepper):
                raise FlawError(f"two games differ {_NOT_REPEATED}")
            choices = stepper.random_choices(picker) if number else [DEFAULT] * len(stepper.asked)
            for seat, action in stepper.actions(choices).items():
                if isinstance(legal := stepper.legal[seat], OpenActions):
                    _check_accepted(legal, action)
            stepper.step(choices)
            twin.step(choices)
            steps += 1
            self.progress += 1

        self.place = f"at the end of a game of {manner}"
        self._check_events(stepper.state, events)
        self._check_result(stepper)
        if twin.legal or _outcome(twin.state) != _outcome(stepper.state):
            raise FlawError(f"two games ended differently {_NOT_REPEATED}")
        if random.getstate() != generator:
            # Once more, since another thread of the arena may have been the one that drew.
            generator = random.getstate()
            self._replay(self._game, stepper)
            if random.getstate() != generator:
                raise FlawError("it uses the module `random`. Take all randomness from the Chance")
        return stepper

    def _replay(self, game: Game, played: Stepper) -> bytes | None:
        """The outcome of the same choices, or None if they no longer make a whole game."""
        stepper = Stepper(game, played.board)
        try:
            for choices in stepper.split(played.choices):
                stepper.step(choices)
                self.progress += 1
        except MismatchError:
            return None
        return None if stepper.legal else _outcome(stepper.state)

    def _check_seats(self, stepper: Stepper) -> None:
        together = isinstance(stepper.state, SimultaneousState)
        source = "an item of current_players()" if together else "current_player()"
        for seat in stepper.legal:
            if type(plain(seat, source)) is not int or not 0 <= seat < self._game.players:
                raise wrong(source, seat, f"a seat from 0 to {self._game.players - 1}")

    def _check_turn(self, stepper: Stepper, viewer: int) -> None:
        state = stepper.state
        for seat, legal in stepper.legal.items():
            if isinstance(legal, OpenActions):
                self._check_open(stepper, seat, legal)
                if self._near_miss_turns:
                    self._near_miss_turns -= 1
                    self._check_near_misses(stepper, seat, legal)
            else:
                self._check_actions(legal)
        self._check_texts(state, next(iter(stepper.legal.values())))
        for seat in {*stepper.legal, viewer}:
            self._check_view(state, seat)

    def _check_open(self, stepper: Stepper, seat: int, legal: OpenActions) -> None:
        examples = stepper.examples(seat, legal)
        if _wire(examples) != _wire(stepper.examples(seat, legal)):
            raise FlawError("draw() must take all its randomness from the Chance that it is passed")
        for action in examples:
            self._check_size(plain(action, "an open action"), "an open action")
            _check_accepted(legal, action)

    def _check_near_misses(self, stepper: Stepper, seat: int, legal: OpenActions) -> None:
        """An answer that is accepted but cannot be applied would let a bot void its matches."""
        example = plain(stepper.examples(seat, legal)[-1], "an open action")
        for answer in (*_WRONG_ANSWERS, *_near_misses(example)):
            self.progress += 1
            try:
                if legal.why_illegal(plain(answer, "")):
                    continue
            except Exception:  # In a match, that is the bot's strike.
                continue
            trial = Stepper(self._game, stepper.board)
            trial.follow(stepper.choices)
            try:
                trial.step([pack(answer, "") if s == seat else DEFAULT for s in trial.asked])
                for mover in trial.legal:
                    self._check_view(trial.state, mover)
                if not trial.legal:
                    self._check_result(trial)
            except Exception as error:
                problem = error if isinstance(error, FlawError) else _describe(error)
                raise FlawError(
                    f"why_illegal() accepts {reprlib.repr(answer)}, but then {problem}"
                ) from None

    def _check_actions(self, legal: Sequence[Any]) -> None:
        seen = set()
        for place, action in enumerate(legal):
            if type(action) is str and action in self._sendable:
                key: object = action
            else:
                key = self._check_action(action, f"legal_actions()[{place}]")
            if key in seen:
                raise FlawError(f"legal_actions() lists {reprlib.repr(action)} twice")
            seen.add(key)

    def _check_action(self, action: object, source: str) -> object:
        """Returns a key that two actions share if a bot's answer could mean either."""
        sent = plain(action, source)
        if sent is None:
            raise wrong(source, action, "a string, a number, a boolean, a list or a map")
        self._check_size(sent, source)
        if isinstance(sent, str):
            self._sendable.add(sent)
            return sent
        # JavaScript cannot tell 2 from 2.0.
        as_floats = json.loads(json.dumps(sent), parse_int=float)
        return (json.dumps(as_floats, sort_keys=True),)

    def _check_size(self, action: Action, source: str) -> None:
        answer = encode({"type": "action", "id": 1, "action": action})
        try:
            decode_answer(answer, self._game.answer_bytes)
        except UnreadableError as error:
            raise FlawError(
                f"a bot cannot send {source} back: it makes {error}. A game may raise answer_bytes"
            ) from None

    def _check_texts(self, state: State, legal: Legal) -> None:
        default = legal.default if isinstance(legal, OpenActions) else legal[0]
        _text(state.position(), "position()")
        _text(self._game.read_action(str(default)), "read_action()")
        self._check_position(state)
        for answer in _WRONG_ANSWERS:
            source = f"why_illegal({answer!r})"
            try:
                reason = state.why_illegal(answer)
            except Exception as error:
                raise FlawError(
                    f"{source} must accept anything that a bot sends, but {_describe(error)}"
                ) from None
            _text(reason, source)

    def _check_position(self, state: State) -> None:
        if (position := state.show_position(self._names)) is not None:
            _text(position, "show_position()")

    def _check_view(self, state: State, seat: int) -> None:
        view = plain(state.view(seat), f"view({seat})")
        if not isinstance(view, dict):
            raise wrong(f"view({seat})", view, "a dict")
        _text(self._game.show_view(view, self._names), "show_view()")

    def _check_events(self, state: State, before: tuple[int, bytes]) -> tuple[int, bytes]:
        """`before`, like the result, is the number of events and their bytes."""
        events = state.events()
        if not isinstance(events, list | tuple):
            raise wrong("events()", events, "a list or a tuple")
        count, sent = before
        if _wire(events[:count]) != sent:
            raise FlawError("events() lost or changed an earlier event. It may only grow")
        for place in range(count, len(events)):
            event = plain(events[place], f"events()[{place}]")
            if not (isinstance(event, dict) and isinstance(event.get("type"), str)):
                raise wrong(f"events()[{place}]", event, 'a dict with a string under "type"')
            _text(self._game.show_event(event, self._names), "show_event()")
        return len(events), _wire(events)

    def _check_result(self, stepper: Stepper) -> None:
        game, state = self._game, stepper.state
        self._check_position(state)
        plain(state.record(), "record()")
        stepper.payoffs()
        if not all(map(_is_number, payoffs := plain(state.payoffs(), "payoffs()"))):
            raise wrong("payoffs()", payoffs, f"a list of {game.players} numbers, one a seat")
        plain(game.tally(state), "tally()")
        for tally in tallies_of(game, state):
            figures = game.figures(tally)
            shown = plain(dict(figures) if isinstance(figures, Mapping) else figures, "figures()")
            if not isinstance(shown, dict) or not all(
                figure is None or _is_number(figure) for figure in shown.values()
            ):
                raise wrong("figures()", shown, "a dict of numbers or None")
        if (replay := game.show_game(state, self._names)) is not None:
            _text(replay, "show_game()")


def _turn(stepper: Stepper) -> list[tuple[int, object]]:
    """Who moves and what they may play, in a form that two games can be compared by."""
    return [
        (seat, _wire(legal.default) if isinstance(legal, OpenActions) else legal)
        for seat, legal in stepper.legal.items()
    ]


def _check_accepted(legal: OpenActions, action: Action) -> None:
    reason = legal.why_illegal(plain(action, "an open action"))
    if not isinstance(reason, str | None):
        raise wrong("the result of why_illegal()", reason, 'a reason, or "" for a legal action')
    if reason:
        raise FlawError(
            f"why_illegal() refuses {reprlib.repr(action)}, which is the default or came from"
            f" draw(): {reason.rstrip('.')}"
        )


def _near_misses(action: Action) -> Iterator[Action]:
    """Variations of a legal action, of the kinds that a careless check lets through."""
    if isinstance(action, list) and action:
        yield from ([], action[1:], [*action, action[-1]])
        yield from ([miss, *action[1:]] for miss in (None, *_near_misses(action[0])))
    elif isinstance(action, dict) and action:
        key = next(iter(action))
        yield from ({}, {**action, "nonsense": action[key]})
        yield from ({**action, key: miss} for miss in (None, *_near_misses(action[key])))
    elif isinstance(action, int | float):
        yield from (-1, 10**15, float(action), action + 0.5, str(action))
    elif isinstance(action, str):
        yield from ("", f"{action}?", [action])


def _outcome(state: State) -> bytes:
    return _wire([state.payoffs(), state.events(), state.record()])


def _wire(value: object) -> bytes:
    return encode({"value": value})


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _text(value: object, source: str) -> None:
    if not isinstance(value, str):
        raise wrong(source, value, "a string")


def _describe(error: BaseException) -> str:
    """The game's method that raised `error`, and the last line reached in that method's file."""
    for frame in _games_frames(traceback.extract_tb(error.__traceback__)):
        return f"{frame.name}() in {frame.filename} raised {explain(error, frame.filename)}"
    return explain(error, "")


def _describe_loop(stack: traceback.StackSummary) -> str:
    text = f"has not returned after {STUCK_SECONDS:g} seconds. Look for an endless loop"
    if not (frames := _games_frames(stack)):
        return f"it {text}"
    method = frames[0]
    line = [frame.lineno for frame in frames if frame.filename == method.filename][-1]
    return f"{method.name}() in {method.filename} {text} near line {line}"


def _games_frames(stack: Iterable[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    """The calls that lead from the check into the game's own code, and on from there."""
    frames = list(stack)
    ours = [n for n, frame in enumerate(frames) if Path(frame.filename) in _OWN_FILES]
    return frames[ours[-1] + 1 :] if ours else frames
