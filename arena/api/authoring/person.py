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
from arena.gateway.leg_doors import LegDoors
from arena.model.faults import FaultError
from arena.players.leg import LegPlayers
from arena.referee.game import play_game
from arena.referee.judging import judge
from arena.referee.refereed import Moment, RefereedPlayer
from arena.referee.seat import Seat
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
    """Play one game, with the person in the first seat and house bots in any that are spare.

    `ask` prompts for a line, and `show` prints text. Return the payoffs by name, or None if the
    person quit.
    """
    if setup.game.program:
        raise InputError(
            f"A person cannot play {setup.game.name}, which is a game program: it does not say"
            " which moves are legal. To see a game of it, run a tournament, and then: arena replay"
        )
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
    if setup.game.sides and (partners := setup.game.sides[0][1:]):  # The first side has seat 0.
        show(f"You play with {' and '.join(names[seat] for seat in partners)}.")
    chance = Chance(seed)
    opening = draw_opening(game, chance, setup.settings.opening)
    if opening:
        show("The game begins with an opening of random moves, yours included.")
    doors = LegDoors(host.gateway, leg=0, description=game.description)
    with LegPlayers(setup.settings.limits, host, game.answer_bytes) as launcher:
        launched = [
            launcher.launch(host.program(bot.digest), door=doors.open(position, board=0))
            for position, bot in enumerate(bots)
        ]
        players: list[RefereedPlayer] = [_PersonPlayer(names, ask, show)]
        for player, bot, name in zip(launched, bots, names[1:], strict=True):
            refereed = RefereedPlayer(player, partial(_warn, name), bot.params)
            players.append(refereed)
            try:
                player.greet()
            except FaultError as fault:
                refereed.forfeit(fault)
        try:
            state, _ = play_game(game, chance, players, opening)
        except EOFError:
            return None
    return dict(zip(names, state.payoffs(), strict=True))


def _distinct(names: list[str]) -> list[str]:
    """The names, with its seat added to each that occurs twice."""
    return [f"{name}-{seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]


def _warn(name: str, _player: RefereedPlayer, fault: FaultError, _moment: Moment) -> None:
    """Tell the person of a bot's fault, without the detail, which may show the bot's cards."""
    text = describe_fault(name, fault.kind, "", "The default action is played for it.")
    logging.getLogger(__name__).warning("%s", text)


class _PersonPlayer(RefereedPlayer):
    """Shows the game as text, and asks until a legal move is typed: a person gets no strikes."""

    def __init__(
        self, names: list[str], ask: Callable[[str], str], show: Callable[[str], None]
    ) -> None:
        super().__init__(None, lambda *_: None)
        self._names = names
        self._ask = ask
        self._show = show

    def act(self, seat: Seat) -> Choice:
        stepper = seat.stepper
        game = stepper.game
        legal = stepper.legal[seat.number]
        self._show_news(seat)
        view = as_sent(stepper.state.view(seat.number))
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

    def end(self, seat: Seat, payoffs: Sequence[float]) -> None:
        self._show_news(seat)

    def _show_news(self, seat: Seat) -> None:
        for event in as_sent(seat.news()):
            self._show(printable(f"\n{seat.stepper.game.show_event(event, self._names)}"))


def _read(typed: str, meant: str, legal: Legal) -> Choice:
    """The choice that was typed. `meant` is the game's own reading of that text.

    Raises ValueError, with the reason, if the move is illegal, and EOFError to quit.
    """
    if not isinstance(legal, OpenActions):
        texts = [str(action) for action in as_sent(legal)]
        if typed in texts:
            return texts.index(typed)
        for index, text in enumerate(texts):
            if text.lower() == meant.lower():
                return index
        raise ValueError("That is not one of the legal moves.")
    # `quit` quits even where any text is a legal action. To play that word, type it in quotes.
    if typed.lower() == "quit":
        raise EOFError
    try:
        action = json.loads(meant)
    except (ValueError, RecursionError):
        action = meant
    try:
        return judge(action, legal, None)
    except FaultError as fault:
        raise ValueError(f"That is not a legal move. {fault.why_illegal}") from None
