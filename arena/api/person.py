"""Seats a person at a table of bots."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

from arena.api.resolve import BotRef
from arena.api.setup import Setup
from arena.api.trial import describe_fault
from arena.errors import InputError
from arena.games import Chance, Game
from arena.model.faults import FaultError
from arena.players.leg import LegPlayers
from arena.referee.game import play_game
from arena.referee.seat import Player, Seat
from arena.text import printable
from protocol.codec import Message, decode, encode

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
    with LegPlayers(setup.settings.limits, host) as launcher:
        players = [launcher.launch(host.program(bot.digest)) for bot in bots]
        everyone: list[Player] = [_Person(game, names, ask, show), *players]
        seats = [Seat(p, partial(_warn, name)) for p, name in zip(everyone, names, strict=True)]
        for player, seat in zip(players, seats[1:], strict=True):
            try:
                player.greet()
            except FaultError as fault:
                seat.penalise(fault)
        try:
            state, _ = play_game(game, Chance(seed), seats)
        except EOFError:
            return None
    return dict(zip(names, state.payoffs(), strict=True))


def _distinct(names: list[str]) -> list[str]:
    return [f"{name}-{seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]


def _warn(name: str, _: Seat, fault: FaultError) -> None:
    # Without the detail, which may show the bot's cards.
    text = describe_fault(name, fault.kind, "", "The default action is played for it.")
    logging.getLogger(__name__).warning("%s", text)


class _Person:
    move_ms = bank_ms = 0

    def __init__(
        self, game: Game, names: list[str], ask: Callable[[str], str], show: Callable[[str], None]
    ) -> None:
        self._game, self._names, self._ask, self._show = game, names, ask, show

    def ask(self, message: Message) -> Message:
        message = decode(encode(message))
        for event in message.get("events", ()):
            self._show(printable(f"\n{self._game.show_event(event, self._names)}"))
        if message["type"] != "act":
            return {}
        self._show(printable(f"\n{self._game.show_view(message['view'], self._names)}"))
        choices = {str(action): action for action in message["legal"]}
        while True:
            typed = self._ask(printable(f"Your move ({', '.join(choices)}): ")).strip()
            meant = self._game.read_action(typed).lower()
            for text in sorted(choices, key=lambda text: text != typed):
                if text == typed or text.lower() == meant:
                    return {"action": choices[text]}
            if typed.lower() in ("q", "quit", "exit"):
                raise EOFError
            self._show("That is not one of the legal moves.")

    def stop(self) -> None:
        pass
