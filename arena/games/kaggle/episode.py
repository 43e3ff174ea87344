"""Steps one of Kaggle's games as Kaggle's runner does, without its costly checks of schemas."""

from collections.abc import Mapping
from copy import copy
from typing import Any, Self

from arena.games.base import Action
from arena.games.kaggle.environment import Environment, ignore
from protocol.kaggle import Struct, structify

_PLAYING = ("ACTIVE", "INACTIVE")
_NOT_DISQUALIFIED = (*_PLAYING, "DONE")


class Episode:
    """One of Kaggle's games at one step. It never changes: `after` returns the next step.

    It is also the `env` that Kaggle's interpreter is passed, so its public names are Kaggle's.
    `state` has an entry for each seat, which Kaggle calls an agent: its action, reward,
    observation and status. `steps` has the `state` of every step so far.
    """

    debug_print = staticmethod(ignore)

    def __init__(
        self, environment: Environment, configuration: Mapping[str, Any], players: int, seed: int
    ) -> None:
        self._environment = environment
        self.configuration = structify(dict(configuration))
        self.info = {"seed": seed}
        # An interpreter sets its game up when it is called with no seat active.
        self.state: list[Any] = [self._blank_agent(seat) for seat in range(players)]
        self.steps = [self.state]
        self._interpret(self.state, seed, step=0)
        self.steps = [self.state]
        for seat, agent in enumerate(self.state):
            for key, default in self._blank_agent(seat)["observation"].items():
                if agent.observation.get(key) is None:
                    setattr(agent.observation, key, default)
        if self.done:
            for seat, agent in enumerate(self.state):
                agent.status = _default(environment.status, seat)

    @property
    def done(self) -> bool:
        return all(agent.status != "ACTIVE" for agent in self.state)

    def after(self, actions: Mapping[int, Action], seed: int) -> Self:
        """Return the next step, given `actions` by seat. The interpreter's errors pass through."""
        episode = copy(self)
        agents = [
            {**agent, "action": self.completed(actions.get(seat))}
            for seat, agent in enumerate(self.state)
        ]
        episode._interpret(agents, seed, step=len(self.steps))
        if len(self.steps) >= self.configuration.episodeSteps - 1:
            for agent in episode.state:
                if agent.status in _PLAYING:
                    agent.status = "DONE"
        episode.steps = [*self.steps, episode.state]
        return episode

    def completed(self, action: Action) -> Action:
        """Return the action, with Kaggle's defaults for whatever it leaves out."""
        schema = self._environment.action
        kind = {"object": dict, "array": list}.get(schema["type"])
        if kind is None:
            return schema["default"] if action is None else action
        default = schema["default"] if isinstance(schema["default"], kind) else kind()
        if isinstance(default, dict) and isinstance(action, dict):
            return {**default, **action}
        return action or default

    def observation(self, seat: int) -> dict[str, Any]:
        """Return what Kaggle shows `seat`: its own keys and the shared ones, but no hidden ones."""
        seen = dict(self.state[seat].observation)
        for key, schema in self._environment.observation.items():
            if schema.get("hidden"):
                seen.pop(key, None)
            elif schema.get("shared"):
                seen[key] = self.state[0].observation[key]
        return seen

    def is_disqualified(self, seat: int) -> bool:
        return self.state[seat].status not in _NOT_DISQUALIFIED

    def render(self) -> str:
        """Return Kaggle's picture of this step, as text."""
        seed = 0  # Any fixed seed will do: a picture has no effect on the game.
        renderer = self._environment.module.renderer
        text: str = self._environment.call(renderer, seed, self.state, self)
        return text

    def _blank_agent(self, seat: int) -> Struct:
        """Return a seat's entry in `state` before the game is set up, made of the defaults."""
        observation = {}
        for key, schema in self._environment.observation.items():
            if schema.get("shared") and seat != 0:
                continue  # Kaggle keeps the shared keys in seat 0's observation alone.
            if (value := _default(schema, seat)) is not None:
                observation[key] = value
        agent: Struct = structify(
            {
                "action": self.completed(None),
                "reward": self._environment.reward["default"],
                "info": {},
                "observation": observation,
                "status": "INACTIVE",
            }
        )
        return agent

    def _interpret(self, agents: list[Any], seed: int, step: int) -> None:
        """Run Kaggle's interpreter on a copy of `agents`, and keep the result as `state`."""
        interpreter = self._environment.module.interpreter
        logs: list[Any] = []
        state = structify(self._environment.call(interpreter, seed, structify(agents), self, logs))
        state[0].observation.step = step
        self.state = state


def _default(schema: Mapping[str, Any], seat: int) -> Any:
    """Return the schema's default for `seat`: its own if there is one, or else the common one."""
    by_seat = schema.get("defaults", ())
    return by_seat[seat] if seat < len(by_seat) else schema.get("default")
