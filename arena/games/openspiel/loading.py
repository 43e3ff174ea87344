"""Loads a game from OpenSpiel, or says why the arena cannot play it."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pyspiel

from arena.errors import suggest
from arena.games.base import Sides
from arena.games.options import GameError

SEED = "rng_seed"
"""The parameter that seeds a game which deals for itself."""
FILES = frozenset({"boards_file", "filename", "instances_file", "puzzles_root", "word_list_file"})
"""The parameters that name a file. They are refused, since a tournament could not keep it."""

_STDERR = 2  # Its file descriptor.
_KINDS = {kind.short_name: kind for kind in pyspiel.registered_games()}
# Texts that tell a player more than the rules do. tests/games/test_openspiel.py shows each leak.
_LEAKS = {
    "dark_hex": {"information_state"},
    "go_fish": {"information_state", "observation"},
}
# With four players, these pay seats 0 and 2 alike, and seats 1 and 3. OpenSpiel has no way to ask.
# In skat, tarok and dou_dizhu the bidding decides who plays with whom, so they have no sides.
_PARTNERSHIPS = {"bridge", "cribbage", "euchre", "spades", "tiny_bridge_4p"}
# This wrapper adds other noise to each seat's payoff, so that partners no longer tie.
_NOISE = "add_noise"


def parse(text: str) -> dict[str, Any]:
    """Return the parameters in a text such as "oh_hell(players=5)", and the game under "name"."""
    tidy = re.sub(r"\s*([(),=])\s*", r"\1", text.strip())
    unbalanced = tidy.count("(") != tidy.count(")")
    value_without_key = re.search(r"[(,][^(),=]+[,)]", tidy)
    text_after_bracket = re.search(r"\)[^,)]", tidy)
    if unbalanced or value_without_key or text_after_bracket:
        raise GameError(f"{text!r} is not of the form NAME or NAME(KEY=VALUE,KEY=VALUE).")
    with _quietly(text):
        parameters: dict[str, Any] = pyspiel.game_parameters_from_string(tidy)
    for part in _parts(parameters):
        part["name"] = name = str(part.get("name", "")).lower()
        if name not in _KINDS:
            raise GameError(f"OpenSpiel has no game {name!r}. {suggest(name, sorted(_KINDS))}")
        if "filename" in _KINDS[name].parameter_specification or FILES.intersection(part):
            raise _refusal(name, "it reads a file, which a tournament could not keep")
    return parameters


def registered(name: str) -> Any:
    """Return the game's GameType, or raise GameError if no parameters could make it playable."""
    _check_kind(_KINDS[name])
    return _KINDS[name]


def load(parameters: Mapping[str, Any]) -> Any:
    """Return the pyspiel.Game with these parameters, or raise GameError if it cannot be played."""
    name = parameters["name"]
    with _quietly(name):
        spiel = pyspiel.load_game(
            name, {key: value for key, value in parameters.items() if key != "name"}
        )
        # A wrapper has the kind of the game inside it, known only now.
        kind = spiel.get_type()
        _check_kind(kind)
        deals_for_itself = kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC
        if deals_for_itself and SEED not in parameters:
            raise _refusal(name, "it draws its chances itself, where a board's seed cannot reach")
        # Some games notice a bad parameter only when they make a state.
        spiel.new_initial_state()
    return spiel


def safe_texts(spiel: Any, parameters: Mapping[str, Any]) -> list[str]:
    """Return which of "information_state" and "observation" a view of this game may hold.

    Raises GameError for a game with hidden information in which neither keeps it hidden.
    """
    kind = spiel.get_type()
    texts = [
        text
        for text in ("information_state", "observation")
        if getattr(kind, f"provides_{text}_string")
        and not any(text in _LEAKS.get(part["name"], ()) for part in _parts(parameters))
    ]
    if is_perfect(spiel):
        # Only the observation, if there is one: the information state just repeats the history.
        return texts[-1:]
    if not texts:
        reason = "OpenSpiel has no text of it that keeps one player's secrets from another"
        raise _refusal(parameters["name"], reason)
    return texts


def sides(spiel: Any, parameters: Mapping[str, Any]) -> Sides:
    """Return the game's sides, if it is a partnership game or wraps one."""
    names = {part["name"] for part in _parts(parameters)}
    has_partners = names & _PARTNERSHIPS and _NOISE not in names and spiel.num_players() == 4
    return ((0, 2), (1, 3)) if has_partners else ()


def is_perfect(spiel: Any) -> bool:
    """Whether the game has perfect information: nothing is hidden from any player."""
    return bool(spiel.get_type().information == pyspiel.GameType.Information.PERFECT_INFORMATION)


def is_simultaneous(spiel: Any) -> bool:
    return bool(spiel.get_type().dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS)


def _parts(parameters: Any) -> Iterator[dict[str, Any]]:
    """Yield the game's parameters, and those of every game that it wraps."""
    yield parameters
    for value in parameters.values():
        if isinstance(value, dict):
            yield from _parts(value)


def _check_kind(kind: Any) -> None:
    name = kind.short_name
    if kind.dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
        raise _refusal(name, "it is a mean-field game, played by a population and not by seats")
    if kind.max_num_players < 2:
        raise _refusal(name, "it is for one player, and a match needs two")


def _refusal(name: str, reason: str) -> GameError:
    return GameError(f"openspiel:{name} cannot be played: {reason}.")


@contextmanager
def _quietly(name: str) -> Iterator[None]:
    """Silence standard error in the block, and turn what OpenSpiel raises into a GameError.

    OpenSpiel writes each error to standard error before raising it, and cannot be told not to.
    """
    standard_error = os.dup(_STDERR)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, _STDERR)
    try:
        yield
    except GameError:
        raise
    except Exception as error:
        without_source_lines = re.sub(r"\S+\.(cc|h):\d+", "", str(error))
        reason = " ".join(without_source_lines.split())
        raise GameError(f"OpenSpiel cannot set up {name} like this: {reason}") from None
    finally:
        os.dup2(standard_error, _STDERR)
        os.close(standard_error)
        os.close(nowhere)
