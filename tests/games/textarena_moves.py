"""Plays TextArena's games with moves of mixed quality. As a script, prints a hash of each game."""

import re
import sys
from hashlib import sha256

from arena.games import Chance, GameError, catalog
from arena.games.stepper import Stepper, pack
from arena.games.textarena.environment import registry


def one_id_for_each_game():
    """The first of the ids that TextArena registers for each of its classes."""
    ids = {}
    for game_id, entry in registry().items():
        ids.setdefault(entry.entry_point, game_id)
    return list(ids.values())


def sort_games(game_ids):
    """Return the class of each game that plays, and the reason for each that does not, by id."""
    playing, refused = {}, {}
    for game_id in game_ids:
        try:
            playing[game_id] = catalog.find(f"textarena:{game_id}")
        except GameError as error:
            refused[game_id] = str(error).partition("cannot be played: ")[2]
    return playing, refused


def some_move(stepper, chance):
    """Mostly a valid move if one is found, by changing the numbers in those that the game shows."""
    [(seat, legal)] = stepper.legal.items()
    if chance.below(12) == 0:
        return "[nonsense]"
    if drawn := legal.draw(chance):
        return f"I have thought about it. {drawn}"
    shown = re.findall(r"\[[^\[\]\n]*\]", stepper.state.view(seat)["observation"])
    for _ in range(20):
        text = re.sub(r"\d+|\bX\b", lambda _: str(chance.below(5)), chance.choice(shown or [""]))
        if not legal.why_illegal(text) and not legal.why_invalid(text):
            return text
    return ""


def play(game, seed):
    """Return the finished game's stepper, and each turn's seat, observation and move."""
    stepper = Stepper(game, Chance(seed))
    chance = Chance(f"moves {seed}")
    turns = []
    while stepper.legal:
        [seat] = stepper.asked
        move = some_move(stepper, chance)
        turns.append((seat, stepper.state.view(seat)["observation"], move))
        stepper.step([pack(move, "the move")])
    return stepper, turns


if __name__ == "__main__":
    moves_per_seat, seeds = map(int, sys.argv[1:3])
    for game_id, game_class in sort_games(sys.argv[3:] or one_id_for_each_game())[0].items():
        game = game_class(rules={"moves_per_seat": moves_per_seat})
        games = [play(game, seed)[1] for seed in range(seeds)]
        print(game_id, sha256(repr(games).encode()).hexdigest())
