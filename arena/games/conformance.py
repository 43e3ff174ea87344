"""Tries a game before a tournament depends on it, and names what is wrong with it."""

import inspect
import json
import logging
import random
import reprlib
import time
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from arena.games.base import Action, Game, Legal, OpenActions, SimultaneousState, State
from arena.games.catalog import explain
from arena.games.chance import Chance
from arena.games.kaggle import KaggleGame
from arena.games.options import GameError
from arena.games.plain import FlawError, plain, tallies_of, wrong
from arena.games.sides import check_partners_tie, sides_of
from arena.games.stepper import DEFAULT, MismatchError, Stepper, pack
from arena.games.textarena import TextArenaGame
from arena.games.watchdog import StuckError, run_watched
from protocol.codec import MAX_ANSWER_BYTES, UnreadableError, decode_answer, encode

STUCK_SECONDS = 20
"""A game that makes no progress for this long is taken to be in an endless loop."""
_FIRST_REPORT_SECONDS = 2.0
"""A check that takes this long says how far it has got. The gap then doubles, up to the longest."""
_LONGEST_GAP_SECONDS = 15.0
_MOST_ANSWER_BYTES = 4 << 20
MAX_ACTIONS = 100_000
"""Well below the limit in a match, since bots may play longer games than these."""
_MAX_GAMES = 8
_ENOUGH_ACTIONS = 1500  # No further game is begun once the games so far add up to this many.
_STEPS_TO_WIDEN_GAP = 24  # The gap between checked turns grows by one every this many steps.
_BRIEF_STEPS = 5
# How many turns of each game are tried with slightly wrong open actions. They are few, because
# trying one answer means playing the game again up to that turn.
_NEAR_MISS_TURNS = 6
_WRONG_ANSWERS: tuple[object, ...] = (None, "nonsense", -12345.5, ["nonsense"], {"non": "sense"})
_SVG_NAMESPACE = "http://www.w3.org/2000/svg"
# In a traceback, the game's own code begins after the last frame from one of these files.
_OWN_FILES = [Path(__file__).with_stem(name) for name in ("conformance", "stepper", "plain")]
_NOT_REPEATED = (
    "with the same Chance and the same moves. Take all randomness from the Chance, draw from it"
    " only in new_state() and apply(), and keep nothing that changes in the Game, a class or"
    " the module"
)


def check_game(game: Game) -> None:
    """Play a few games, and raise GameError at the first flaw that would spoil a tournament."""
    check = _Check(game, brief=isinstance(game, KaggleGame | TextArenaGame))
    try:
        run_watched(check.run, lambda: check.progress, STUCK_SECONDS, check.report_if_due)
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
    if isinstance(game, TextArenaGame):
        problem += ". Try other rules, or a newer TextArena"
    raise GameError(f"The game {game.name} fails its check {check.stage}: {problem}.")


class _SeenEvents(NamedTuple):
    """A game's events when they were last checked: how many there were, and their bytes."""

    number: int
    encoded: bytes


class _Check:
    """The check of one game. `run` raises at the first flaw.

    A `brief` check plays two short games and tries no near misses. It is for Kaggle's games and
    TextArena's, which are slow, and in which only the chosen rules or the installed version can be
    at fault.
    """

    def __init__(self, game: Game, brief: bool) -> None:
        if brief:
            length = "episodeSteps" if isinstance(game, KaggleGame) else "moves_per_seat"
            steps = min(game.rules[length], _BRIEF_STEPS)
            game = type(game)(game.players, {**game.rules, length: steps})
        self._brief = brief
        self._most_games = 2 if brief else _MAX_GAMES
        self.stage = "in its set-up"
        """How far the check has got, as words for the message if something goes wrong."""
        self.progress = 0
        """A count that keeps growing unless the game is stuck."""
        self._game = game
        self._names = [f"bot {seat}" for seat in range(game.players)]
        self._checked_strings: set[str] = set()
        """The string actions that have passed already, and need not be checked again."""
        self._near_miss_turns_left = 0
        self._games_begun = 0
        self._report_gap = _FIRST_REPORT_SECONDS
        self._report_due = time.monotonic() + self._report_gap

    def report_if_due(self) -> None:
        """Log how far the check has got, unless that was done a moment ago."""
        if time.monotonic() >= self._report_due:
            self._report_gap = min(2 * self._report_gap, _LONGEST_GAP_SECONDS)
            self._report_due = time.monotonic() + self._report_gap
            logging.getLogger(__name__).info(
                "Checking the game %s, with %d of at most %d games begun: %s.",
                self._game.name,
                self._games_begun,
                self._most_games,
                self.stage,
            )

    def run(self) -> None:
        game = self._game
        self._check_set_up()
        # Workers and replays make their own Game from the players and the rules alone.
        rebuilt = type(game)(game.players, game.rules)

        first = self._play(0)
        outcome = _outcome(first.state)
        actions = first.moves
        for number in range(1, self._most_games):
            actions += self._play(number).moves
            if actions >= _ENOUGH_ACTIONS:
                break
        self.stage = "when its first game is played again"
        for instance in (game, rebuilt):
            if self._replay(instance, first) != outcome:
                raise FlawError(f"it went differently {_NOT_REPEATED}")

    def _check_set_up(self) -> None:
        game = self._game
        plain(game.rules, "rules")
        sides = sides_of(game)
        units = game.units()
        if not _is_number(units) or not 0 < units < float("inf"):
            raise wrong("units()", units, "a number above 0")
        limit = game.answer_bytes
        if type(limit) is not int or not MAX_ANSWER_BYTES <= limit <= _MOST_ANSWER_BYTES:
            span = f"a whole number from {MAX_ANSWER_BYTES:,} to {_MOST_ANSWER_BYTES:,}"
            raise wrong("answer_bytes", limit, span)
        in_trials = type(game)(game.players, game.trial_rules())  # Raises unless they are valid.
        if sides_of(in_trials) != sides:
            raise FlawError("trial_rules() must not change the sides")

    def _play(self, number: int) -> Stepper:
        """Play and check one game, and return its stepper.

        Game 0 is played with default actions, as if every seat had forfeited. The rest are played
        at random.
        """
        self._games_begun += 1
        at_random = number > 0
        manner = "random actions" if at_random else "default actions (always the first legal one)"
        self.stage = f"at the start of a game of {manner}"
        random_state = random.getstate()
        board = Chance(f"conformance {number}")
        stepper = Stepper(self._game, board, MAX_ACTIONS)
        # The twin makes the same moves, but is never asked for views or texts. The two drift apart
        # if such a question changes the state, or if the two states share something.
        twin = Stepper(self._game, board)
        picker = board.fork("moves")
        events = _SeenEvents(number=0, encoded=_encoded([]))
        step = 0
        next_checked_step = 0
        self._near_miss_turns_left = 0 if self._brief else _NEAR_MISS_TURNS
        while stepper.legal:
            self.stage = f"at action {stepper.moves + 1} of a game of {manner}"
            self._check_seats(stepper)
            if step == next_checked_step:
                # Turns are checked ever more rarely, so a long game costs little more than playing.
                next_checked_step += 1 + step // _STEPS_TO_WIDEN_GAP
                self._check_turn(stepper, viewer=step % self._game.players)
                events = self._check_events(stepper.state, events)
            if _comparable_turn(twin) != _comparable_turn(stepper):
                raise FlawError(f"two games differ {_NOT_REPEATED}")
            if at_random:
                choices = stepper.random_choices(picker)
            else:
                choices = [DEFAULT] * len(stepper.asked)
            for seat, action in stepper.actions(choices).items():
                if isinstance(legal := stepper.legal[seat], OpenActions):
                    _check_accepted(legal, action)
            stepper.step(choices)
            twin.step(choices)
            step += 1
            self.progress += 1

        self.stage = f"at the end of a game of {manner}"
        self._check_events(stepper.state, events)
        self._check_result(stepper)
        if twin.legal or _outcome(twin.state) != _outcome(stepper.state):
            raise FlawError(f"two games ended differently {_NOT_REPEATED}")
        if random.getstate() != random_state:
            # Something drew from the module `random`. It may have been another thread of the
            # arena, so blame the game only if that happens again in a replay.
            random_state = random.getstate()
            self._replay(self._game, stepper)
            if random.getstate() != random_state:
                raise FlawError("it uses the module `random`. Take all randomness from the Chance")
        return stepper

    def _replay(self, game: Game, played: Stepper) -> bytes | None:
        """Play the same choices in `game`. Return the outcome, or None if they no longer fit."""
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
        """Check the legal actions, the texts, and the views of `viewer` and the seats to move."""
        state = stepper.state
        for seat, legal in stepper.legal.items():
            if isinstance(legal, OpenActions):
                self._check_open(stepper, seat, legal)
                if self._near_miss_turns_left:
                    self._near_miss_turns_left -= 1
                    self._check_near_misses(stepper, seat, legal)
            else:
                self._check_actions(legal)
        self._check_texts(state, next(iter(stepper.legal.values())))
        for seat in {*stepper.legal, viewer}:
            self._check_view(state, seat)

    def _check_open(self, stepper: Stepper, seat: int, legal: OpenActions) -> None:
        """Check that examples of open actions are repeatable, small enough to send, and legal."""
        examples = stepper.examples(seat, legal)
        if _encoded(examples) != _encoded(stepper.examples(seat, legal)):
            raise FlawError("draw() must take all its randomness from the Chance that it is passed")
        for action in examples:
            self._check_size(plain(action, "an open action"), "an open action")
            _check_accepted(legal, action)

    def _check_near_misses(self, stepper: Stepper, seat: int, legal: OpenActions) -> None:
        """Try wrong answers for `seat`, and check that any that the game accepts can be played.

        An answer that is accepted but cannot be applied would let a bot void its matches.
        """
        example = plain(stepper.examples(seat, legal)[-1], "an open action")
        for answer in (*_WRONG_ANSWERS, *_near_misses(example)):
            self.progress += 1
            try:
                if legal.why_illegal(plain(answer, "")):
                    continue
            except Exception:  # In a match, this refuses the answer too.
                continue
            trial = Stepper(self._game, stepper.board)
            for choices in trial.split(stepper.choices):
                trial.step(choices)
                self.progress += 1
            try:
                choice = pack(answer, "")
                trial.step([choice if asked == seat else DEFAULT for asked in trial.asked])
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
        """Check that a bot can send each of the listed actions, and that no two are the same."""
        seen = set()
        for index, action in enumerate(legal):
            if type(action) is str and action in self._checked_strings:
                key: object = action
            else:
                key = self._check_action(action, f"legal_actions()[{index}]")
            if key in seen:
                raise FlawError(f"legal_actions() lists {reprlib.repr(action)} twice")
            seen.add(key)

    def _check_action(self, action: object, source: str) -> object:
        """Check one listed action, and return a key that is equal for actions that are the same.

        Two actions count as the same if a bot's answer could mean either.
        """
        sent = plain(action, source)
        if sent is None:
            raise wrong(source, action, "a string, a number, a boolean, a list or a map")
        self._check_size(sent, source)
        if isinstance(sent, str):
            self._checked_strings.add(sent)
            return sent
        # JavaScript cannot tell 2 from 2.0. The key is a tuple so that it equals no string action.
        as_floats = json.loads(json.dumps(sent), parse_int=float)
        return (json.dumps(as_floats, sort_keys=True),)

    def _check_size(self, action: Action, source: str) -> None:
        """Check that an answer with `action` in it is within the protocol's limits."""
        answer = encode({"type": "action", "id": 1, "action": action})
        try:
            decode_answer(answer, self._game.answer_bytes)
        except UnreadableError as error:
            raise FlawError(
                f"a bot cannot send {source} back: it makes {error}. A game may raise answer_bytes"
            ) from None

    def _check_texts(self, state: State, legal: Legal) -> None:
        """Check the methods that return text for people during a game."""
        default = legal.default if isinstance(legal, OpenActions) else legal[0]
        _check_text(state.position(), "position()")
        _check_text(self._game.read_action(str(default)), "read_action()")
        self._check_position(state)
        for answer in _WRONG_ANSWERS:
            source = f"why_illegal({answer!r})"
            try:
                reason = state.why_illegal(answer)
            except Exception as error:
                raise FlawError(
                    f"{source} must accept anything that a bot sends, but {_describe(error)}"
                ) from None
            _check_text(reason, source)

    def _check_position(self, state: State) -> None:
        if (position := state.show_position(self._names)) is not None:
            _check_text(position, "show_position()")
        if _draws_pictures(state) and (picture := state.draw(self._names)) is not None:
            _check_picture(picture)

    def _check_view(self, state: State, seat: int) -> None:
        view = plain(state.view(seat), f"view({seat})")
        if not isinstance(view, dict):
            raise wrong(f"view({seat})", view, "a dict")
        _check_text(self._game.show_view(view, self._names), "show_view()")

    def _check_events(self, state: State, before: _SeenEvents) -> _SeenEvents:
        """Check that the events seen `before` are unchanged, and that the new ones are valid."""
        events = state.events()
        if not isinstance(events, list | tuple):
            raise wrong("events()", events, "a list or a tuple")
        if _encoded(events[: before.number]) != before.encoded:
            raise FlawError("events() lost or changed an earlier event. It may only grow")
        for index in range(before.number, len(events)):
            event = plain(events[index], f"events()[{index}]")
            if not (isinstance(event, dict) and isinstance(event.get("type"), str)):
                raise wrong(f"events()[{index}]", event, 'a dict with a string under "type"')
            _check_text(self._game.show_event(event, self._names), "show_event()")
        return _SeenEvents(number=len(events), encoded=_encoded(events))

    def _check_result(self, stepper: Stepper) -> None:
        """Check all that a finished game gives: its record, payoffs, tallies, figures and texts."""
        game, state = self._game, stepper.state
        self._check_position(state)
        plain(state.record(), "record()")
        stepper.payoffs()  # The check that a match makes, which lets booleans through.
        payoffs = plain(state.payoffs(), "payoffs()")
        if not all(map(_is_number, payoffs)):
            raise wrong("payoffs()", payoffs, f"a list of {game.players} numbers, one a seat")
        check_partners_tie(sides_of(game), payoffs)
        plain(game.tally(state), "tally()")
        for tally in tallies_of(game, state):
            figures = game.figures(tally)
            shown = plain(dict(figures) if isinstance(figures, Mapping) else figures, "figures()")
            if not isinstance(shown, dict) or not all(
                figure is None or _is_number(figure) for figure in shown.values()
            ):
                raise wrong("figures()", shown, "a dict of numbers or None")
        if (replay := game.show_game(state, self._names)) is not None:
            _check_text(replay, "show_game()")


def _comparable_turn(stepper: Stepper) -> list[tuple[int, object]]:
    """Return who moves and what they may play, in a form that can be compared between games."""
    return [
        (seat, _encoded(legal.default) if isinstance(legal, OpenActions) else legal)
        for seat, legal in stepper.legal.items()
    ]


def _check_accepted(legal: OpenActions, action: Action) -> None:
    """Check that the game accepts `action`, which is its own default or one that it drew."""
    reason = legal.why_illegal(plain(action, "an open action"))
    if not isinstance(reason, str | None):
        raise wrong("the result of why_illegal()", reason, 'a reason, or "" for a legal action')
    if reason:
        raise FlawError(
            f"why_illegal() refuses {reprlib.repr(action)}, which is the default or came from"
            f" draw(): {reason.rstrip('.')}"
        )


def _near_misses(action: Action) -> Iterator[Action]:
    """Yield variations of a legal action, of the kinds that a careless check lets through."""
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
    """Return how a game ended, as bytes that can be compared between games."""
    return _encoded([state.payoffs(), state.events(), state.record()])


def _encoded(value: object) -> bytes:
    return encode({"value": value})


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _check_text(value: object, source: str) -> None:
    if not isinstance(value, str):
        raise wrong(source, value, "a string")


def _draws_pictures(state: State) -> bool:
    """Whether `draw` is meant for replays. A game may have its own, such as one to draw a card."""
    return callable(state.draw) and "names" in inspect.signature(state.draw).parameters


def _check_picture(picture: object) -> None:
    """Check that a browser would show what `State.draw` returned."""
    if not isinstance(picture, str):
        raise wrong("draw()", picture, "a string of SVG, or None")
    try:
        root = ElementTree.fromstring(picture.encode(errors="replace"))
    except ElementTree.ParseError as error:
        raise FlawError(f"draw() returns SVG that is not well-formed XML: {error}") from None
    if root.tag != f"{{{_SVG_NAMESPACE}}}svg":
        raise FlawError(f'draw() must return an element <svg xmlns="{_SVG_NAMESPACE}">')


def _describe(error: BaseException) -> str:
    """Name the game's method that raised `error`, and the last line reached in its file."""
    frames = _frames_in_game(traceback.extract_tb(error.__traceback__))
    if not frames:
        return explain(error, "")
    method = frames[0]
    return f"{method.name}() in {method.filename} raised {explain(error, method.filename)}"


def _describe_loop(stack: traceback.StackSummary) -> str:
    """Name the game's method that is stuck at `stack`, and the last line reached in its file."""
    text = f"has not returned after {STUCK_SECONDS:g} seconds. Look for an endless loop"
    if not (frames := _frames_in_game(stack)):
        return f"it {text}"
    method = frames[0]
    line = [frame.lineno for frame in frames if frame.filename == method.filename][-1]
    return f"{method.name}() in {method.filename} {text} near line {line}"


def _frames_in_game(stack: Iterable[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    """Return the frames of `stack` from the call into the game's own code onwards."""
    frames = list(stack)
    ours = [index for index, frame in enumerate(frames) if Path(frame.filename) in _OWN_FILES]
    return frames[ours[-1] + 1 :] if ours else frames
