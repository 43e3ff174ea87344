"""The settings that cannot apply to a game program, and the reason for each."""

import logging

from arena.errors import InputError
from arena.settings.settings import FILENAME, Settings

_OWN_LIMITS = "the program gives a limit with each request, and there is no bank"


def refuse_what_cannot_apply(settings: Settings, game: str) -> None:
    """Raise InputError if the settings ask for what the game program `game` cannot do."""

    def refusal(key: str, reason: str) -> str:
        where = f"--{key.replace('_', '-')}" if key in settings.from_flags else f"{FILENAME}: {key}"
        return f"{where} cannot apply to {game}, which is a game program: {reason}."

    if settings.opening:
        reason = "the arena does not know its legal moves, so it cannot draw any"
        raise InputError(f"{refusal('opening', reason)} Its seed varies the boards instead.")
    if settings.forfeit == "match":
        reason = "each of its games has new processes, so a fault loses that game only"
        raise InputError(refusal("forfeit", reason))
    for key in ("move_time", "bank"):
        if key in settings.from_flags:
            raise InputError(refusal(key, _OWN_LIMITS))
        if key in settings.from_file:  # It may be meant for another of the league's games.
            logging.getLogger(__name__).warning("%s", refusal(key, _OWN_LIMITS))
