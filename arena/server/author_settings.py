"""Writes the arena.toml with which an author plays at home under the contest's settings."""

import json

from arena.model.match import GameSpec
from arena.model.rows import RankBy
from arena.reports.html.content import Overview
from arena.settings.settings import usual_forfeit
from arena.units import MB


def arena_toml(overview: Overview, game: GameSpec, rank_by: RankBy) -> str:
    """The file's text. It holds only settings that may be published."""
    limits = overview.limits
    settings = {
        "game": overview.status.game,
        "players": overview.status.players,
        "boards": overview.boards,
        "opening": overview.opening,
        "move_time": _duration(limits.move_time),
        "bank": _duration(limits.bank),
        "start_time": _duration(limits.start_time),
        "memory": _size(limits.memory),
        "rank_by": rank_by,
    }
    if game.program:  # It has limits of its own.
        del settings["move_time"], settings["bank"]
    if overview.status.deals == "fresh":  # Left out otherwise, since older arenas lack the key.
        settings["deals"] = "fresh"
    if overview.status.forfeit != usual_forfeit(game):  # Likewise.
        settings["forfeit"] = overview.status.forfeit
    if overview.status.partners != "same" and game.sides:  # Likewise.
        settings["partners"] = "mixed"
    lines = [_line(key, value) for key, value in settings.items()]
    if game.rules:
        lines.append("\n[rules]\n")
    for key, value in game.rules.items():
        # The overview has each rule as text, with paths and perhaps names taken out.
        lines.append(_line(key, value if isinstance(value, int | float) else overview.rules[key]))
    return "".join(lines)


def _duration(seconds: float) -> str:
    """Such as "0.25s": to the microsecond, and never with an exponent."""
    return f"{seconds:f}".rstrip("0").rstrip(".") + "s"


def _size(size: int) -> str:
    """In megabytes if that is exact, and otherwise in bytes."""
    megabytes, remainder = divmod(size, MB)
    return f"{size}B" if remainder else f"{megabytes}MB"


def _line(key: str, value: object) -> str:
    needs_no_quotes = key.isascii() and key.isidentifier()
    return f"{key if needs_no_quotes else _toml(key)} = {_toml(value)}\n"


def _toml(value: object) -> str:
    """A value as TOML writes it. That is as JSON does, except for the floats inf and nan."""
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
