"""Which of Kaggle's games play, with their legal actions, and why the others do not."""

import reprlib
from collections.abc import Callable
from typing import NamedTuple

from arena.games.base import Action, Legal, OpenActions
from arena.games.chance import Chance
from arena.games.kaggle.episode import Episode

_OPPOSITE = {"NORTH": "SOUTH", "EAST": "WEST", "SOUTH": "NORTH", "WEST": "EAST"}
_OFFSETS = {"NORTH": (-1, 0), "EAST": (0, 1), "SOUTH": (1, 0), "WEST": (0, -1)}
_HALITE_ORDERS = (*_OFFSETS, "CONVERT", "SPAWN")
_STEPS_BETWEEN_SPAWNS = 20  # On average, for random halite orders.
_FACTORY = 0  # The type of the robot that a player of crawl must not lose.


class Support(NamedTuple):
    """What the arena must know about a game, and Kaggle's specification does not say."""

    legal: Callable[[Episode, int], Legal] | None = None
    """Returns a seat's legal actions.

    Without it the actions are open: each answer is tried on the interpreter, and random actions
    come from Kaggle's `random` agent.
    """
    lowest: Callable[[int], float] = lambda steps: 0
    """Returns the lowest reward that a seat can get in a game of so many steps."""
    players: int = 2
    """The usual number of players, as in Kaggle's contest."""
    chance: bool = True
    """Whether the game draws anything at random."""
    publishes_views: bool = False
    """Whether past views are events, from which an agent catches up on an opening."""
    is_out: Callable[[Episode, int], bool] = lambda episode, seat: False
    """Returns whether a seat has been knocked out. Kaggle's "DONE" is a survivor's status too."""
    zero_means: str = ""
    """What 0 stands for in Kaggle's text of a position, if that counts the seats from 1."""


def _columns(episode: Episode, seat: int) -> Legal:
    board = episode.state[0].observation.board
    return [column for column in range(episode.configuration.columns) if not board[column]]


def _signs(episode: Episode, seat: int) -> Legal:
    return list(range(episode.configuration.signs))


def _bandits(episode: Episode, seat: int) -> Legal:
    return list(range(episode.configuration.banditCount))


def _directions(episode: Episode, seat: int) -> Legal:
    """Return a goose's moves, as open actions whose default is to keep its heading.

    They are not listed, because turning back is legal but fatal, and must never be drawn.
    """
    rows, columns = episode.configuration.rows, episode.configuration.columns
    geese = episode.state[0].observation.geese
    heading = episode.state[seat].action

    def draw(chance: Chance) -> Action:
        row, column = divmod(geese[seat][0], columns)
        ahead = {
            direction: (row + down) % rows * columns + (column + right) % columns
            for direction, (down, right) in _OFFSETS.items()
            if direction != _OPPOSITE[heading] or len(episode.steps) == 1
        }
        free = [way for way, cell in ahead.items() if not any(cell in goose for goose in geese)]
        return chance.choice(free or list(ahead))

    def why_illegal(action: Action) -> str:
        return "" if action in (*_OFFSETS, None) else f"A move is one of {', '.join(_OFFSETS)}."

    return OpenActions(heading, draw, why_illegal)


def _halite_orders(episode: Episode, seat: int) -> Legal:
    rules = episode.configuration
    halite, shipyards, ships = episode.state[0].observation.players[seat]

    def draw(chance: Chance) -> Action:
        orders = {ship: chance.choice([*_OFFSETS, None]) for ship in ships}
        if ships and not shipyards and halite >= rules.convertCost + rules.spawnCost:
            orders[next(iter(ships))] = "CONVERT"
        if not ships or chance.below(_STEPS_BETWEEN_SPAWNS) == 0:
            orders.update(dict.fromkeys(shipyards, "SPAWN"))
        return {asset: order for asset, order in orders.items() if order}

    def why_illegal(action: Action) -> str:
        if action and not isinstance(action, dict):
            return "An action is a dict from the ids of ships and shipyards to their orders."
        for asset, order in (action or {}).items():
            # Kaggle ignores an unknown id, but one such as "get" hides a method that it calls.
            if hasattr(dict, asset):
                return f"{asset!r} is not the id of a ship or a shipyard."
            if order not in _HALITE_ORDERS:
                return f"An order is one of {', '.join(_HALITE_ORDERS)}, not {reprlib.repr(order)}."
        return ""

    return OpenActions({}, draw, why_illegal)


def _has_no_goose(episode: Episode, seat: int) -> bool:
    return not episode.state[0].observation.geese[seat]


def _has_negative_reward(episode: Episode, seat: int) -> bool:
    """In halite and kore_fleets, that is how the step of an elimination is recorded."""
    return bool((episode.state[seat].reward or 0) < 0)


def _has_no_factory(episode: Episode, seat: int) -> bool:
    robots = episode.state[0].observation.globalRobots.values()
    return not any((robot[0], robot[4]) == (_FACTORY, seat) for robot in robots)


def _has_left_orbit(episode: Episode, seat: int) -> bool:
    observation = episode.state[0].observation
    return all(body[1] != seat for body in (*observation.planets, *observation.fleets))


def _has_no_planets_or_fleets(episode: Episode, seat: int) -> bool:
    observation = episode.state[0].observation
    owners = [planet[3] for planet in observation.planets]
    owners += [fleet[0] for fleet in observation.fleets]
    return seat + 1 not in owners


def _a_loss(steps: int) -> float:
    return -1


def _every_round_lost(steps: int) -> float:
    return min(-1, 1 - steps)


def _eliminated_at_once(steps: int) -> float:
    return -steps - 1


SUPPORTED = {
    "connectx": Support(_columns, lowest=_a_loss, chance=False, zero_means="empty"),
    "crawl": Support(lowest=_eliminated_at_once, is_out=_has_no_factory),
    "halite": Support(
        _halite_orders, lowest=_eliminated_at_once, players=4, is_out=_has_negative_reward
    ),
    "hungry_geese": Support(_directions, players=4, is_out=_has_no_goose),
    "kaggriculture": Support(),
    "kaggriculture_beginner": Support(chance=False),
    "kore_fleets": Support(lowest=_eliminated_at_once, is_out=_has_negative_reward),
    "mab": Support(_bandits),
    "orbit_wars": Support(lowest=_a_loss, is_out=_has_left_orbit),
    "planet_wars": Support(lowest=_a_loss, is_out=_has_no_planets_or_fleets, zero_means="nobody"),
    "rps": Support(_signs, lowest=_every_round_lost, chance=False, publishes_views=True),
}

_OUTSIDE = "it keeps its position outside Kaggle's steps, where the arena cannot copy it"
REFUSED = {
    "cabt": "its compiled engine shuffles for itself, so its games cannot be repeated",
    **dict.fromkeys(("lux_ai_2021", "lux_ai_s2", "lux_ai_s3"), _OUTSIDE),
    **dict.fromkeys(("football", "kargo", "pyxis", "reinforce_tactics"), _OUTSIDE),
    **dict.fromkeys(("werewolf", "word_art"), _OUTSIDE),
    "word_association": "its seats play as two teams, and the arena ranks each seat by itself",
    "open_spiel_env": "it wraps OpenSpiel, whose games play as openspiel:NAME",
}
