"""Makes a Game class of an OpenSpiel game, with its parameters as players and rules."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import groupby
from math import isfinite
from typing import Any, ClassVar, cast

import pyspiel

from arena.games.base import Game, State
from arena.games.chance import Chance
from arena.games.openspiel import loading
from arena.games.openspiel.probe import probe
from arena.games.openspiel.state import OpenSpielSimultaneousState, OpenSpielState
from arena.games.options import GameError, Option, loose_spelling, read_rules

_MAX_INT = (1 << 31) - 1  # OpenSpiel holds whole numbers in 32 bits.
_LINE_WIDTH = 100
# The names under which OpenSpiel's games take their number of players.
_PLAYERS_PARAMETERS = ("players", "numPlayers", "num_players")
# Parameters that the arena sets. The seed is replaced at each deal, and views get no colour codes.
_RESERVED = {loading.SEED: 0, "ansi_color_output": False}
_DESCRIPTION = """\
{}, as OpenSpiel plays it: https://github.com/google-deepmind/open_spiel

An action is OpenSpiel's name for it, as listed in `legal`. The view has:
  seat               OpenSpiel's number for this player
  legal_ids          OpenSpiel's number for each action in `legal`
  observation        its observation string for this player, if the game has one
  information_state  its information state string, in a game with hidden information
  history            the number of every action so far, in a game with none"""


class OpenSpielGame(Game):
    """One of OpenSpiel's games. `game_class` makes a subclass of this for each.

    Its attribute `spiel` is the pyspiel.Game, for bots that search it.
    """

    version = f"OpenSpiel {pyspiel.__version__}"
    parameters: ClassVar[Mapping[str, Any]]
    """The parameters written in the game's name. The rules and the players are added to them."""
    players_parameter: ClassVar[str | None]
    """The name of the parameter for the number of players, if the game has one."""
    proven: ClassVar[Mapping[str, Any]]
    """The parameters with which the game is known to load. Other values are probed first."""

    def __init__(
        self, players: int | None = None, rules: Mapping[str, object] | None = None
    ) -> None:
        super().__init__(players, rules)
        # OpenSpiel derives some defaults from other parameters, so it gets only what was given.
        chosen = {**self.parameters, **_read_given(self.options, rules or {})}
        if self.players_parameter:
            chosen[self.players_parameter] = self.players
        if any(self.proven.get(name) != value for name, value in chosen.items()):
            probe(chosen)
        self.spiel = loading.load(chosen)
        if self.spiel.num_players() != self.players:
            raise GameError(
                f"With these rules {self.name} is for {self.spiel.num_players()} players,"
                f" not {self.players}."
            )
        in_force = self.spiel.get_parameters()
        self.rules = {name: in_force[name] for name in self.rules if name in in_force}
        self.perfect = loading.is_perfect(self.spiel) and not loading.is_simultaneous(self.spiel)
        """Whether a bot can search it as a tree: nothing is hidden, and seats move in turn."""
        self.sides = loading.sides(self.spiel, chosen)
        self._chosen = chosen
        self._texts = loading.safe_texts(self.spiel, chosen)

    def new_state(self, chance: Chance) -> OpenSpielState:
        spiel = self.spiel
        if loading.SEED in self._chosen:
            seed = chance.fork(loading.SEED).below(_MAX_INT)
            spiel = loading.load({**self._chosen, loading.SEED: seed})
        state_class = (
            OpenSpielSimultaneousState if loading.is_simultaneous(spiel) else OpenSpielState
        )
        return state_class(spiel, chance, self._texts, loading.is_perfect(spiel))

    def lowest_payoff(self) -> float | None:
        lowest = float(self.spiel.min_utility())
        return lowest if isfinite(lowest) else None

    def show_game(self, state: State, names: Sequence[str]) -> str:
        played = cast(OpenSpielState, state)
        width = max(map(len, [*names, "chance"])) + 2
        lines = [", ".join(f"seat {seat}: {name}" for seat, name in enumerate(names)), ""]
        for seat, moves in groupby(played.moves, key=lambda move: move[0]):
            who = "chance" if seat is None else names[seat]
            actions = ", ".join(action for _, action in moves)
            lines.append(
                textwrap.fill(
                    actions,
                    _LINE_WIDTH,
                    initial_indent=who.ljust(width),
                    subsequent_indent=" " * width,
                )
            )
        result = zip(names, played.payoffs(), strict=True)
        # Adding 0 turns -0.0 into 0.0.
        payoffs = ", ".join(f"{name} {payoff + 0:+g}" for name, payoff in result)
        return "\n".join([*lines, "", str(played.spiel).rstrip(), "", f"Payoffs: {payoffs}"])

    def show_view(self, view: Mapping[str, Any], names: Sequence[str]) -> str:
        texts = dict.fromkeys(view[text].rstrip() for text in self._texts)
        return "\n\n".join([f"You are player {view['seat']}.", *texts])

    def show_event(self, event: Mapping[str, Any], names: Sequence[str]) -> str:
        who = "chance" if event["seat"] is None else names[event["seat"]]
        return f"{who}: {event['action']}"


def game_class(text: str) -> type[Game]:
    """Return a Game class for what OpenSpiel calls `text`: "hearts", or "oh_hell(players=5)"."""
    written = loading.parse(text)
    name = written.pop("name")
    kind = loading.registered(name)
    declared = kind.parameter_specification
    settable = {
        key: default
        for key, default in declared.items()
        if not (isinstance(default, dict) or key in _RESERVED or key in loading.FILES)
    }
    if clash := _RESERVED.keys() & written.keys():
        raise GameError(f"The arena sets {min(clash)} itself: leave it out of {text}.")
    # A parameter whose default is {} holds another game, which this one wraps.
    wrapped = {key: written.pop(key) for key in list(written) if declared.get(key) == {}}
    for key, default in declared.items():
        if default == {} and not isinstance(wrapped.get(key), dict):
            raise GameError(f"openspiel:{name} wraps another game: write {name}({key}=NAME()).")
    parameters = {
        "name": name,
        **wrapped,
        **{key: value for key, value in _RESERVED.items() if key in declared},
        **_read_given(_options(settable, {}), written),
    }
    if written or wrapped:
        probe(parameters)
    spiel = loading.load(parameters)
    loading.safe_texts(spiel, parameters)  # Refuses a game whose views would give secrets away.

    players = spiel.num_players()
    if players < 2:
        raise GameError(f"openspiel:{text} cannot be played: a match needs two players.")
    players_parameter = next((key for key in _PLAYERS_PARAMETERS if key in declared), None)
    players_may_vary = players_parameter is not None and players_parameter not in parameters
    rules = {key: default for key, default in settable.items() if key != players_parameter}
    members = {
        "name": f"openspiel:{text}",
        "summary": kind.long_name,
        "description": _DESCRIPTION.format(kind.long_name),
        "min_players": max(2, kind.min_num_players) if players_may_vary else players,
        "max_players": kind.max_num_players if players_may_vary else players,
        "usual_players": players,
        "options": _options(rules, spiel.get_parameters()),
        "parameters": parameters,
        "players_parameter": players_parameter,
        "proven": {players_parameter: players, **spiel.get_parameters(), **parameters},
    }
    return type(name, (OpenSpielGame,), members)


def _options(declared: Mapping[str, Any], in_force: Mapping[str, Any]) -> tuple[Option, ...]:
    """Make an Option of each declared parameter. Its default is its value `in_force`, if any."""
    options = []
    for name, declared_default in sorted(declared.items()):
        option = Option(name, in_force.get(name, declared_default))
        if type(declared_default) is int:
            # Most of these are sizes, and OpenSpiel does not check for negative ones.
            option = option._replace(minimum=min(declared_default, 0), maximum=_MAX_INT)
        options.append(option)
    return tuple(options)


def _read_given(options: Sequence[Option], given: Mapping[str, object]) -> dict[str, Any]:
    """Return only the rules that were given, checked, and spelt as their options are."""
    read = read_rules(options, given)
    spellings = {loose_spelling(name) for name in given}
    return {name: value for name, value in read.items() if name.lower() in spellings}
