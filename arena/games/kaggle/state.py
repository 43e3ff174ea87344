"""One of Kaggle's games in progress."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any, Self

from arena.games.base import Action, Legal, OpenActions, SimultaneousState
from arena.games.chance import Chance
from arena.games.kaggle.environment import Environment
from arena.games.kaggle.episode import Episode
from arena.games.kaggle.supported import Support
from protocol.codec import as_sent
from protocol.kaggle import structify

_SEEDS = 1 << 256
_ROUNDS_SHOWN = 10


class KaggleState(SimultaneousState):
    """A Kaggle game in progress. Its ACTIVE agents are to move, and views are its observations."""

    def __init__(
        self,
        environment: Environment,
        support: Support,
        configuration: Mapping[str, Any],
        players: int,
        chance: Chance,
    ) -> None:
        self._environment = environment
        self._support = support
        self._chance = chance
        self._configuration = configuration
        # Bots get this configuration and not the episode's copy, where some games write their seed.
        self._events: tuple[Mapping[str, Any], ...] = (
            {"type": "configuration", "configuration": configuration},
        )
        self.episode = Episode(environment, configuration, players, self.seed(0))

    def seed(self, step: int) -> int:
        """Return the seed of a step. Each has its own, so no draw seen tells of a later one."""
        return self._chance.fork(step).below(_SEEDS) if self._support.chance else 0

    def current_players(self) -> Sequence[int]:
        return [seat for seat, agent in enumerate(self.episode.state) if agent.status == "ACTIVE"]

    def legal_actions_for(self, seat: int) -> Legal:
        if self._support.legal:
            return self._support.legal(self.episode, seat)
        default = self.episode.completed(None)
        return OpenActions(
            default, draw=partial(self._draw, seat), why_illegal=partial(self._why_illegal, seat)
        )

    def apply_together(self, actions: Mapping[int, Action]) -> None:
        if self._support.publishes_views:
            views = [self.view(seat) for seat in range(len(self.episode.state))]
            self._events += ({"type": "past_step", "views": views},)
        seed = self.seed(len(self.episode.steps))
        try:
            self.episode = self.episode.after(actions, seed)
        except Exception:
            # Each action was accepted alone, so no one seat is to blame. Every seat passes
            # instead, because an error here would let a bot void the match.
            self.episode = self.episode.after({}, seed)

    def is_terminal(self) -> bool:
        return self.episode.done

    def view(self, seat: int) -> Mapping[str, Any]:
        observation = self.episode.observation(seat)
        observation.pop("remainingOverageTime", None)  # Each `act` message has the real bank.
        return observation

    def events(self) -> Sequence[Mapping[str, Any]]:
        return self._events

    def payoffs(self) -> Sequence[float]:
        """Return Kaggle's rewards. A seat that has none gets one less than the lowest."""
        rewards = [
            None if self.episode.is_disqualified(seat) else agent.reward
            for seat, agent in enumerate(self.episode.state)
        ]
        lowest = min((reward for reward in rewards if reward is not None), default=0)
        return [lowest - 1 if reward is None else reward for reward in rewards]

    def position(self) -> str:
        return f"step {len(self.episode.steps) - 1}"

    def show_position(self, names: Sequence[str]) -> str:
        try:
            lines = self.episode.render().rstrip().splitlines()
        except Exception:  # The renderer of mab fails under Kaggle's runner too.
            lines = []
        if rounds := [line for line in lines if line.startswith("Round ")]:
            lines = rounds[-_ROUNDS_SHOWN:]  # rps lists every round so far.
        zero_means = self._support.zero_means
        key = [f"0: {zero_means}"] if zero_means else []
        out = self.dropped_out()
        for seat, (name, agent) in enumerate(zip(names, self.episode.state, strict=True)):
            mark = seat + 1 if zero_means else seat
            key.append(f"{mark}: {name}, reward {agent.reward}{', out' if seat in out else ''}")
        return "\n".join([*lines, "", *key]).lstrip("\n")

    def dropped_out(self) -> Sequence[int]:
        episode = self.episode
        return [
            seat
            for seat in range(len(episode.state))
            if episode.is_disqualified(seat) or self._support.is_out(episode, seat)
        ]

    def copy(self) -> Self:
        return copy(self)

    def _draw(self, seat: int, chance: Chance) -> Action:
        """Return the move of Kaggle's `random` agent, with defaults for whatever it leaves out."""
        environment = self._environment
        arguments = structify([self.episode.observation(seat), dict(self._configuration)])
        agent = environment.module.agents["random"]
        action = as_sent(environment.call(agent, chance.below(_SEEDS), *arguments))
        return self.episode.completed(action)

    def _why_illegal(self, seat: int, action: Action) -> str:
        """Return why Kaggle would refuse the action, found by playing it while the others pass."""
        action = self.episode.completed(action)
        if action == self.episode.completed(None):
            return ""
        error = next(self._environment.action_validator.iter_errors(action), None)
        if error is not None:
            return f"It does not fit the game's schema: {error.message}."
        try:
            # With a seed of its own, so that a refusal tells nothing of the real step.
            after = self.episode.after({seat: action}, seed=0)
        except Exception as error:
            return f"Kaggle's interpreter cannot play it ({type(error).__name__})."
        return "Kaggle's interpreter calls it invalid." if after.is_disqualified(seat) else ""
