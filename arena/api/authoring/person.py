"""Seats a person at a table of bots."""

import json
import logging
from collections.abc import Callable, Sequence
from functools import partial

from arena.api.resolve import BotRef
from arena.api.setup import Setup
from arena.errors import InputError
from arena.games import Chance, OpenActions
from arena.games.base import Legal
from arena.games.openings import draw_opening
from arena.games.stepper import Choice
from arena.model.faults import FaultError
from arena.players.leg import LegPlayers
from arena.referee.game import play_game
from arena.referee.judging import judge
from arena.referee.seat import Moment, Seat
from arena.referee.sitting import Sitting
from arena.reports.faults import describe_fault
from arena.text import printable
from protocol.codec import as_sent

_YOU = "you"


def play(
    setup: Setup,
    opponents: Sequence[BotRef],
    seed: str,
    ask: Callable[[str], str],
    show: Callable[[str], None],
) -> dict[str, float] | None:
    game = setup.game.load()
    if len(opponents) >= game.players:
        raise InputError(
            f"The table has {game.players} seats, so {game.players - 1} opponents at most."
            " Name fewer, or raise --players."
        )
    chosen = [setup.find(bot) for bot in opponents]
    bots = chosen + [setup.house] * (game.players - 1 - len(chosen))
    names = _distinct([_YOU, *(bot.name for bot in bots)])
    host = setup.host(bots, must_build=True)
    show(f"{game.name}: {', '.join(names)}. Type a move, or quit.")
    board = Chance(seed)
    opening = draw_opening(game, board, setup.settings.opening)
    if opening:
        show("The game begins with an opening of random moves, yours included.")
    with LegPlayers(setup.settings.limits, host, game.answer_bytes) as launcher:
        players = [launcher.launch(host.program(bot.digest)) for bot in bots]
        seats: list[Seat] = [_Person(names, ask, show)]
        for player, bot, name in zip(players, bots, names[1:], strict=True):
            seats.append(Seat(player, partial(_warn, name), bot.params))
        for player, seat in zip(players, seats[1:], strict=True):
            try:
                player.greet()
            except FaultError as fault:
                seat.forfeit(fault)
        try:
            state, _ = play_game(game, board, seats, opening)
        except EOFError:
            return None
    return dict(zip(names, state.payoffs(), strict=True))


def _distinct(names: list[str]) -> list[str]:
    return [f"{name}-{seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]


def _warn(name: str, _seat: Seat, fault: FaultError, _moment: Moment) -> None:
    # Without the detail, which may show the bot's cards.
    text = describe_fault(name, fault.kind, "", "The default action is played for it.")
    logging.getLogger(__name__).warning("%s", text)


class _Person(Seat):
    """Shows the game as text, and asks until a legal move is typed: a person gets no strikes."""

    def __init__(
        self, names: list[str], ask: Callable[[str], str], show: Callable[[str], None]
    ) -> None:
        super().__init__(None, lambda *_: None)
        self._names, self._ask, self._show = names, ask, show

    def act(self, sitting: Sitting) -> Choice:
        stepper = sitting.stepper
        game, legal = stepper.game, stepper.legal[sitting.number]
        self._show_news(sitting)
        view = as_sent(stepper.state.view(sitting.number))
        self._show(printable(f"\n{game.show_view(view, self._names)}"))
        if isinstance(legal, OpenActions):
            prompt = f"Your move (such as {json.dumps(as_sent(legal.default))}): "
        else:
            prompt = f"Your move ({', '.join(map(str, as_sent(legal)))}): "
        while True:
            typed = self._ask(printable(prompt)).strip()
            try:
                return _read(typed, game.read_action(typed), legal)
            except ValueError as refusal:
                if typed.lower() in ("q", "quit", "exit"):
                    raise EOFError from None
                self._show(printable(str(refusal)))

    def end(self, sitting: Sitting, payoffs: Sequence[float]) -> None:
        self._show_news(sitting)

    def _show_news(self, sitting: Sitting) -> None:
        for event in as_sent(sitting.news()):
            self._show(printable(f"\n{sitting.stepper.game.show_event(event, self._names)}"))


def _read(typed: str, meant: str, legal: Legal) -> Choice:
    """`meant` is the game's reading of `typed`. Raises ValueError, with the reason, if illegal."""
    if not isinstance(legal, OpenActions):
        texts = [str(action) for action in as_sent(legal)]
        if typed in texts:
            return texts.index(typed)
        for place, text in enumerate(texts):
            if text.lower() == meant.lower():
                return place
        raise ValueError("That is not one of the legal moves.")
    if typed.lower() == "quit":  # Even where any text is a legal action. Quotes play the word.
        raise EOFError
    try:
        action = json.loads(meant)
    except (ValueError, RecursionError):
        action = meant
    try:
        return judge(action, legal, None)
    except FaultError as fault:
        reason = fault.detail.removeprefix(f"It played {fault.answer}. ").rpartition("\n")[0]
        raise ValueError(f"That is not a legal move. {reason}") from None
