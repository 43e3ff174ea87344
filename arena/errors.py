"""The errors that the arena raises on purpose. Each one's text says what to do."""

from collections.abc import Iterable

_MOST_CHOICES_LISTED = 20


class ArenaError(Exception):
    """Something could not be done: a run failed, or a requirement was not met."""


class InputError(ArenaError):
    """A setting, a name or a path that the user gave is wrong."""


class BotError(ArenaError):
    """A bot was refused."""


class DamagedCopyError(ArenaError):
    """The arena's own copy of a bot is missing or altered. That is never the bot's fault."""


class GatewayError(ArenaError):
    """No model can be called, as when the key is refused. That is never a bot's fault."""


class OutageError(GatewayError):
    """The provider has kept failing, and may work again later."""


class OutOfTokensError(GatewayError):
    """The league has used all the tokens that it may."""


def suggest(word: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid word, or lists them when none is near."""
    from difflib import get_close_matches  # Not at the top: every bot would wait for it.

    words = list(valid)
    if near := get_close_matches(word.lower(), words, n=1):
        return f"Did you mean {near[0]!r}?"
    listed = ", ".join(words[:_MOST_CHOICES_LISTED])
    ending = ", ..." if len(words) > _MOST_CHOICES_LISTED else "."
    return f"Choose from: {listed}{ending}"
