"""Plays any game by asking a language model, through the arena's gateway. See docs/models.md."""

import json
import os
import re
from contextlib import closing, suppress
from functools import cache
from http.client import OK, HTTPConnection
from typing import Any
from urllib.parse import urlsplit

from protocol import Bot, Start, Turn, run

FREE_TEXT = "Your whole reply is your move."
HOW_TO_ANSWER = 'End your reply with a line that has "Action:" and then your action.'
THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)  # Some servers leave them in the reply.
LABEL = re.compile(r"\baction\b[*_\s]*:", re.IGNORECASE)
DECORATION = "*_`'\". \t"


def call_gateway(path: str, request: dict[str, Any] | None = None) -> Any:
    """Post `request` to the gateway, or without one get `path`. Return the decoded answer."""
    if "OPENAI_BASE_URL" not in os.environ:
        raise RuntimeError("sample:llm needs a [gateway] in arena.toml. See docs/models.md.")
    url = urlsplit(os.environ["OPENAI_BASE_URL"])
    # With no timeout and no retries, since the gateway has its own.
    with closing(HTTPConnection(url.netloc)) as connection:
        connection.request(
            "POST" if request else "GET",
            url.path + path,
            body=json.dumps(request).encode() if request else None,
            headers={"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"},
        )
        response = connection.getresponse()
        answer = json.loads(response.read())
    if response.status != OK:
        raise RuntimeError(answer["error"]["message"])
    return answer


look_up = cache(call_gateway)  # For what stays the same in all of a leg's games.


def as_text(value: Any) -> str:
    """Return text as it is, so that a board keeps its lines, and any other value as JSON."""
    is_text = isinstance(value, str) and value != ""
    return value if is_text else json.dumps(value, ensure_ascii=False)


def is_free_text(turn: Turn) -> bool:
    """Whether the game takes whatever the model says, as TextArena's do."""
    return turn.open and turn.legal[0] == ""


def answer_in(reply: str) -> str:
    """Return what follows the reply's last "Action:", or else its last line."""
    lines = [line for line in reply.splitlines() if not line.startswith("```")]
    *before, answer = LABEL.split("\n".join(lines).strip())
    return answer.strip() if before else answer.rpartition("\n")[2]


def read_listed(answer: str, legal: list[Any]) -> Any:
    """Return the one legal action that `answer` means, or raise ValueError."""
    line = answer.partition("\n")[0].strip()
    bare = line.strip(DECORATION)
    texts = [as_text(action) for action in legal]
    readings = [
        [text == line for text in texts],
        [text == bare for text in texts],
        [text.lower() == bare.lower() for text in texts],
    ]
    with suppress(ValueError):
        value = json.dumps(read_json(answer), sort_keys=True)
        readings.append([json.dumps(action, sort_keys=True) == value for action in legal])
    # As in "I will play C." A minus sign or a decimal point would make a number another.
    whole_words = [rf"(?<![\w.-]){re.escape(text)}(?!\w|\.\d)" for text in texts]
    readings.append([re.search(pattern, line) is not None for pattern in whole_words])
    for fits in readings:
        if fits.count(True) == 1:
            return legal[fits.index(True)]
    raise ValueError("That is not one of the legal actions.")


def read_open(answer: str, default: Any) -> Any:
    """Return the open action that `answer` means, or raise ValueError.

    Only its type can be checked here. The game judges the rest.
    """
    if isinstance(default, str):
        return answer.partition("\n")[0].strip(DECORATION)
    with suppress(ValueError):
        action = read_json(answer)
        kinds = {type(action), type(default)}
        if default is None or len(kinds) == 1 or kinds == {int, float}:
            return action
    raise ValueError("That is not an action in JSON, of the same form as the examples.")


def read_json(answer: str) -> Any:
    """Return the JSON value with which `answer` begins, or raise ValueError."""
    try:
        value, _ = json.JSONDecoder().raw_decode(answer.lstrip("*_` \n"))
    except RecursionError:  # A model can get stuck on one bracket.
        raise ValueError("it is nested too deep") from None
    return value


def read_action(reply: str, turn: Turn) -> Any:
    """Return the action that a model's reply means. A ValueError tells the model what is wrong."""
    if not reply:
        raise ValueError("That reply was empty.")
    if is_free_text(turn):
        return reply
    if turn.open:
        return read_open(answer_in(reply), default=turn.legal[0])
    return read_listed(answer_in(reply), turn.legal)


def question(turn: Turn) -> str:
    """Return the end of a prompt, which says what may be played and how to say it."""
    if is_free_text(turn):
        return FREE_TEXT
    actions = json.dumps(turn.legal, ensure_ascii=False)
    if turn.open:
        return f"Any action that the rules allow is legal. Examples: {actions}\n{HOW_TO_ANSWER}"
    return f"Legal actions: {actions}\n{HOW_TO_ANSWER}"


class Llm(Bot):
    model: str = ""
    """One of the gateway's models. By default, its first."""
    prompt: str = "Play this game as well as you can, to get the highest payoff."
    """The words with which every request begins."""
    temperature: float | None = None
    """By default, the provider's."""
    max_tokens: int | None = None
    """The longest reply. By default, the gateway's `tokens_per_reply`."""

    def start(self, start: Start) -> None:
        self._chosen_model()  # A mistake in it shows before the first move.
        self._introduction = [
            str(self.prompt),
            f"The game is {start.game}. {look_up('/game')['description']}".strip(),
            f"Its options: {json.dumps(start.rules)}",
            f"You are in seat {start.seat}, of seats 0 to {start.players - 1}.",
        ]
        self._configuration: list[dict[str, Any]] = []

    def act(self, turn: Turn) -> Any:
        model = self._chosen_model()  # First, so that if `start` failed, each fault says why.
        messages = [{"role": "user", "content": self._describe(turn)}]
        # Kaggle's games announce their configuration once, and it is not in the view.
        self._configuration += [event for event in turn.events if event["type"] == "configuration"]
        reply = self._ask(model, messages)
        try:
            return read_action(reply, turn)
        except ValueError as problem:
            messages.append({"role": "assistant", "content": reply or "(nothing)"})
            messages.append({"role": "user", "content": f"{problem}\n{question(turn)}"})
        reply = self._ask(model, messages)
        try:
            return read_action(reply, turn)
        except ValueError:
            # The arena records the fault. A legal move in its place would hide the model's failure.
            return answer_in(reply)

    def _chosen_model(self) -> str:
        """Return the model to ask. Raises an error if the gateway lacks it, or there is none."""
        models = [model["id"] for model in look_up("/models")["data"]]
        chosen = str(self.model) or str(models[0])
        if chosen not in models:
            raise ValueError(f"The gateway has no model {chosen!r}. It has: {models}.")
        return chosen

    def _describe(self, turn: Turn) -> str:
        """Return the prompt for a turn. What never changes comes first, for a provider's cache."""
        parts = self._introduction.copy()
        if events := self._configuration + turn.events:
            parts.append("\n".join(["Announced to everyone:", *map(as_text, events)]))
        view = [f"{key}: {as_text(value)}" for key, value in turn.view.items()]
        return "\n\n".join([*parts, "\n".join(["Your view now:", *view]), question(turn)])

    def _ask(self, model: str, messages: list[dict[str, str]]) -> str:
        """Return the model's reply, without its thoughts, which a game might show to others."""
        settings = {"temperature": self.temperature, "max_tokens": self.max_tokens}
        given = {name: value for name, value in settings.items() if value is not None}
        request = {"model": model, "messages": messages, **given}
        reply = call_gateway("/chat/completions", request)["choices"][0]["message"].get("content")
        return THOUGHTS.sub("", reply or "").strip()


if __name__ == "__main__":
    run(Llm)
