"""Steps one of Kaggle's games as Kaggle's runner does, without its costly checks of schemas."""

from collections.abc import Mapping
from copy import copy
from typing import Any, Self

from arena.games.base import Action
from arena.games.kaggle.environment import Environment, ignore
from protocol.kaggle import Struct, structify

_PLAYING = ("ACTIVE", "INACTIVE")
_SOUND = (*_PLAYING, "DONE")


class Episode:
    """A game at one step. It never changes: `after` makes the next.

    It is also the `env` that Kaggle's interpreter is passed, so its public names are Kaggle's.
    """

    debug_print = staticmethod(ignore)

    def __init__(
        self, environment: Environment, configuration: Mapping[str, Any], players: int, seed: int
    ) -> None:
        self._environment = environment
        self.configuration = structify(dict(configuration))
        self.info = {"seed": seed}
        # An interpreter sets its game up when it is called with no seat active.
        self.state: list[Any] = [self._blank(seat) for seat in range(players)]
        self.steps = [self.state]
        self._interpret(self.state, seed, step=0)
        self.steps = [self.state]
        for seat, agent in enumerate(self.state):
            for key, default in self._blank(seat)["observation"].items():
                if agent.observation.get(key) is None:
                    setattr(agent.observation, key, default)
        if self.done:
            for seat, agent in enumerate(self.state):
                agent.status = _default(environment.status, seat)

    @property
    def done(self) -> bool:
        return all(agent.status != "ACTIVE" for agent in self.state)

    def after(self, actions: Mapping[int, Action], seed: int) -> Self:
        """The next step. Whatever the interpreter raises passes through."""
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
        """The action with Kaggle's defaults in place of what it leaves out."""
        schema = self._environment.action
        kind = {"object": dict, "array": list}.get(schema["type"])
        if kind is None:
            return schema["default"] if action is None else action
        default = schema["default"] if isinstance(schema["default"], kind) else kind()
        if isinstance(default, dict) and isinstance(action, dict):
            return {**default, **action}
        return action or default

    def observation(self, seat: int) -> dict[str, Any]:
        """What Kaggle shows that seat: its own keys and the shared ones, without the hidden."""
        seen = dict(self.state[seat].observation)
        for key, schema in self._environment.observation.items():
            if schema.get("hidden"):
                seen.pop(key, None)
            elif schema.get("shared"):
                seen[key] = self.state[0].observation[key]
        return seen

    def is_disqualified(self, seat: int) -> bool:
        return self.state[seat].status not in _SOUND

    def render(self) -> str:
        text: str = self._environment.call(self._environment.module.renderer, 0, self.state, self)
        return text

    def _blank(self, seat: int) -> Struct:
        environment = self._environment
        observation = {
            key: value
            for key, schema in environment.observation.items()
            if (value := _default(schema, seat)) is not None and not (seat and schema.get("shared"))
        }
        agent = {"action": self.completed(None), "reward": environment.reward["default"]}
        blank: Struct = structify(
            {**agent, "info": {}, "observation": observation, "status": "INACTIVE"}
        )
        return blank

    def _interpret(self, agents: list[Any], seed: int, step: int) -> None:
        interpreter = self._environment.module.interpreter
        state = structify(self._environment.call(interpreter, seed, structify(agents), self, []))
        state[0].observation.step = step
        self.state = state


def _default(schema: Mapping[str, Any], seat: int) -> Any:
    by_seat = schema.get("defaults", ())
    return by_seat[seat] if seat < len(by_seat) else schema.get("default")
