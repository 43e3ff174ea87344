"""Makes a Game class of one of Kaggle's games, with its configuration as the rules."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, cast

from arena.errors import suggest
from arena.games.base import Game, State
from arena.games.chance import Chance
from arena.games.kaggle.environment import Environment
from arena.games.kaggle.state import KaggleState
from arena.games.kaggle.supported import REFUSED, SUPPORTED, Support
from arena.games.options import GameError, Option
from protocol.kaggle import PREFIX
from protocol.kaggle_package import installed_version

_TRIAL_STEPS = 50
_LINE_WIDTH = 96
_TYPES = {"integer": int, "number": float, "string": str, "boolean": bool}
# Keys of the configuration that the arena sets, and the flag that an organiser uses instead.
_RESERVED = {
    **dict.fromkeys(("actTimeout", "timeout"), "--move-time"),
    **dict.fromkeys(("agentTimeout", "runTimeout", "remainingOverageTime"), "--bank"),
    **dict.fromkeys(("seed", "randomSeed"), "--seed"),
}


class KaggleGame(Game):
    """One of the games in the installed kaggle-environments."""

    environment: ClassVar[Environment]
    support: ClassVar[Support]

    def __init__(
        self, players: int | None = None, rules: Mapping[str, object] | None = None
    ) -> None:
        for key, flag in _RESERVED.items():
            if key.lower() in map(str.lower, rules or {}):
                raise GameError(f"The arena sets {key} itself. Use {flag} in its place.")
        super().__init__(players, rules)
        if self.players not in (allowed := self.environment.specification["agents"]):
            counts = " or ".join(str(count) for count in allowed if count > 1)
            raise GameError(f"{self.name} is for {counts} players, not {self.players}.")
        defaults = {
            key: schema["default"]
            for key, schema in self.environment.configuration.items()
            if key not in _RESERVED and schema.get("default") is not None
        }
        # An unchanged rule keeps the very value that Kaggle wrote, and not its Option's equal one.
        # With 0.0 instead of 0, halite's cargoes would become floats.
        changed = {key: value for key, value in self.rules.items() if value != defaults[key]}
        self._configuration = {**defaults, **changed}

    def new_state(self, chance: Chance) -> KaggleState:
        return KaggleState(
            self.environment, self.support, self._configuration, self.players, chance
        )

    def lowest_payoff(self) -> float:
        return self.support.lowest(self.rules["episodeSteps"])

    def trial_rules(self) -> Mapping[str, Any]:
        return {**self.rules, "episodeSteps": min(self.rules["episodeSteps"], _TRIAL_STEPS)}

    def show_game(self, state: State, names: Sequence[str]) -> str:
        played = cast(KaggleState, state)
        lines = []
        for step, (before, after) in enumerate(pairwise(played.episode.steps)):
            seats = [seat for seat, agent in enumerate(before) if agent.status == "ACTIVE"]
            moves = ", ".join(f"{names[seat]}: {after[seat].action}" for seat in seats)
            when = f"move {step + 1} (step {step} to {step + 1})"
            lines.append(f"{when:<27} {moves}")
        return "\n".join([*lines, "", played.show_position(names)])

    def viewer_file(self) -> Path | None:
        """Return the page of Kaggle's own viewer, or None if the installed package has none."""
        path = self.environment.folder / "visualizer" / "default" / "dist" / "index.html"
        return path if path.is_file() else None

    def episode_to_show(self, state: State) -> dict[str, Any]:
        """Return the game so far in the form that Kaggle's viewer takes, without names or a seed.

        The episode's own `configuration` and `info` are left out: games keep their seed there.
        """
        steps = cast(KaggleState, state).episode.steps
        specification = self.environment.specification
        return {
            **{key: specification[key] for key in ("name", "title", "version")},
            "configuration": self._configuration,
            "steps": steps,
            "rewards": [agent.reward for agent in steps[-1]],
            "statuses": [agent.status for agent in steps[-1]],
        }


def game_class(name: str) -> type[Game]:
    """Return a Game class for the game that Kaggle calls `name`, such as "connectx"."""
    name = name.strip().lower().replace("-", "_")
    if name in REFUSED:
        raise GameError(f"{PREFIX}{name} cannot be played: {REFUSED[name]}.")
    if name not in SUPPORTED:
        raise GameError(f"The arena plays no Kaggle game {name!r}. {suggest(name, SUPPORTED)}")
    environment = Environment(name)
    specification = environment.specification
    members = {
        "name": f"{PREFIX}{name}",
        "summary": specification["title"],
        "description": _describe(environment),
        "version": f"kaggle-environments {installed_version()}",
        "min_players": 2,
        "max_players": max(specification["agents"]),
        "usual_players": SUPPORTED[name].players,
        "options": _options(environment.configuration),
        "move_time": float(environment.configuration["actTimeout"]["default"]),
        "bank": float(environment.observation["remainingOverageTime"]["default"]),
        "environment": environment,
        "support": SUPPORTED[name],
    }
    return type(name, (KaggleGame,), members)


def _options(configuration: Mapping[str, Mapping[str, Any]]) -> tuple[Option, ...]:
    """Make an Option of each key of the configuration that has a simple type and a default."""
    options = []
    for key, schema in configuration.items():
        kind = _TYPES.get(str(schema.get("type")))
        if kind and key not in _RESERVED and schema.get("default") is not None:
            option = Option(
                name=key,
                default=kind(schema["default"]),
                help=schema.get("description", ""),
                choices=tuple(schema.get("enum", ())),
                minimum=schema.get("minimum"),
                maximum=schema.get("maximum"),
            )
            options.append(option)
    return tuple(options)


def _describe(environment: Environment) -> str:
    """Return the game's `description`, made from the texts in Kaggle's specification."""

    def entry(label: str, schema: Mapping[str, Any]) -> str:
        text = f"{label}: {schema.get('description', '')}"
        return textwrap.fill(text, _LINE_WIDTH, subsequent_indent="      ")

    specification = environment.specification
    view_keys = [
        entry(f"  {key}", schema)
        for key, schema in environment.observation.items()
        if not schema.get("hidden") and key not in _RESERVED
    ]
    return "\n".join(
        [
            entry(f"{specification['title']}, from kaggle-environments", specification),
            "",
            entry("Action", environment.action),
            entry("Payoff", environment.reward),
            "The view is Kaggle's observation:",
            *view_keys,
        ]
    )
