"""Takes out what must not be published: paths, what bots wrote, and perhaps names."""

import re
from dataclasses import replace
from pathlib import PurePath

from arena.api.names import public_names
from arena.model.rows import Fault, GauntletResult
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.roster import Roster
from arena.text import printable

HIDDEN = "…"
_FOLDERS = re.compile(r"(?<![^\s=,('\"])(?:~|\.{0,2})/[^,()]*/")
"""The folders of a path that begins with /, ./, ../ or ~/, up to its last slash."""
_SHORTEST_PART = 3
"""A shorter part of a person's name, such as an initial or "de", identifies nobody."""
_LONGEST_PLACE = 60
"""In characters. A game may describe where it stood at any length."""


class Redactor:
    """Cleans text that the organiser wrote, such as a title or a rule.

    If `anonymous`, it hides every name that the league knows.
    """

    def __init__(self, database: Database, anonymous: bool) -> None:
        self.anonymous = anonymous
        words = _identifying_words(database) if anonymous else set()
        any_word = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
        # A word has no letter or digit beside it. \b would miss the "ada" in "ada_deck".
        pattern = rf"(?<![^\W_])(?:{any_word})(?![^\W_])"
        self._names = re.compile(pattern, re.IGNORECASE) if words else None

    def text(self, text: str) -> str:
        """The text with names hidden, and safe to print."""
        return printable(self._names.sub(HIDDEN, text) if self._names else text)

    def setting(self, text: str) -> str:
        """As `text`, and without folders: a game's name or rules may hold the organiser's paths."""
        return self.text(_FOLDERS.sub("", text))


def _identifying_words(database: Database) -> set[str]:
    """The names, ids and file names by which a reader could tell whose a bot is."""
    shown = public_names(database)
    words = set()
    for bot in Roster(database).newest():
        if shown.get(bot.name) != bot.name:
            words |= {bot.name, PurePath(bot.origin).name}
    for author in Authors(database).by_bot().values():
        parts = [part for part in re.split(r"\W+", author.name) if len(part) >= _SHORTEST_PART]
        words |= {author.name, author.id or "", *author.handles, *parts}
    return words - {""}


def public_fault(fault: Fault, anonymous: bool) -> Fault:
    """The fault without its detail, which quotes the bot's source and output.

    If `anonymous`, the bot's answer goes too, since it could name its author.
    """
    answer = "" if anonymous else fault.answer
    return replace(fault, detail="", answer=answer, place=printable(fault.place)[:_LONGEST_PLACE])


def public_gauntlet(result: GauntletResult, redactor: Redactor) -> GauntletResult:
    """The result without authors, or the reasons for forfeits, which quote the bots."""

    def label(name: str) -> str:
        """A bot's name as it may be shown.

        A rival's name ends in its parameters if nothing else tells it from another. In an
        anonymous report, its number in the field takes their place.
        """
        if not redactor.anonymous:
            return redactor.setting(name)
        number = f" #{result.field.index(name) + 1}" if name in result.field else ""
        return re.sub(r" \S+=.*", number, name)

    def parameter(value: object) -> object:
        """A parameter's value as it may be shown. An anonymous report shows only numbers."""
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
