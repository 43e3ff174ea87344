"""Takes out of a report's texts what must not be published: paths, and perhaps names."""

import re
from dataclasses import replace
from pathlib import PurePath

from arena.api.names import public_names
from arena.model.rows import GauntletResult
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.roster import Roster
from arena.text import printable

HIDDEN = "…"
_FOLDERS = re.compile(r"(?<![^\s=,('\"])(?:~|\.{0,2})/[^,()]*/")
_SHORTEST_PART = 3
"""Of a person's name: an initial, or the "de" of a surname, identifies nobody."""


class Redactor:
    """For what the organiser wrote. If `anonymous`, it hides every name that the league knows."""

    def __init__(self, database: Database, anonymous: bool) -> None:
        self.anonymous = anonymous
        words = sorted(_identifying_words(database) if anonymous else (), key=len, reverse=True)
        # Not \b, to which the "ada" of "ada_deck" is no word.
        pattern = rf"(?<![^\W_])(?:{'|'.join(map(re.escape, words))})(?![^\W_])"
        self._names = re.compile(pattern, re.IGNORECASE) if words else None

    def text(self, text: str) -> str:
        return printable(self._names.sub(HIDDEN, text) if self._names else text)

    def setting(self, text: str) -> str:
        """A game's name or rules may also hold paths of the organiser's machine."""
        return self.text(_FOLDERS.sub("", text))


def _identifying_words(database: Database) -> set[str]:
    shown, words = public_names(database), set()
    for bot in Roster(database).newest():
        if shown.get(bot.name) != bot.name:
            words |= {bot.name, PurePath(bot.origin).name}
    for author in Authors(database).by_bot().values():
        parts = [part for part in re.split(r"\W+", author.name) if len(part) >= _SHORTEST_PART]
        words |= {author.name, author.id or "", *author.handles, *parts}
    return words - {""}


def public_gauntlet(result: GauntletResult, redactor: Redactor) -> GauntletResult:
    """Without authors, or the reasons for forfeits, which quote the bots."""

    def label(name: str) -> str:
        """A rival's name ends in its parameters, if nothing else tells it from another."""
        if not redactor.anonymous:
            return redactor.setting(name)
        place = f" #{result.field.index(name) + 1}" if name in result.field else ""
        return re.sub(r" \S+=.*", place, name)

    def parameter(value: object) -> object:
        shown = redactor.setting(str(value))
        if not redactor.anonymous:
            return value if shown == str(value) else shown
        return value if isinstance(value, int | float) and shown == str(value) else HIDDEN

    candidates = tuple(
        replace(
            row,
            bot=label(row.bot),
            params={name: parameter(value) for name, value in row.params.items()},
            against={label(rival): lead for rival, lead in row.against.items()},
            author=None,
            id=None,
            forfeit=None,
        )
        for row in result.candidates
    )
    return replace(
        result,
        candidates=candidates,
        baseline=result.baseline and label(result.baseline),
        baseline_forfeit=result.baseline_forfeit and "forfeited.",
        field=tuple(map(label, result.field)),
    )
