"""What a bot may be called, and what it is called in public."""

import re
import unicodedata
from collections.abc import Collection

from arena.errors import BotError
from arena.store.database import Database
from arena.store.roster import Roster
from arena.text import tidy_text

SAMPLE = "sample:"
LONGEST = 64
_RESERVED = (SAMPLE, "house:")
# Letters and marks that are drawn as nothing, beside those of the categories Cf and Zs.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0000-\U000e0fff]"
)


def _as_seen(name: str) -> str:
    plain = _BLANKS.sub("", unicodedata.normalize("NFKC", name))
    return " ".join("".join(c for c in plain if unicodedata.category(c) != "Cf").split())


def check_name(name: str, taken: Collection[str]) -> None:
    """Refuse a new name that would read as another bot's, or as something else than a name."""
    seen = _as_seen(name)
    if name in taken:
        return
    if not seen or len(name) > LONGEST or seen.lower().startswith(_RESERVED):
        raise BotError(
            f"A bot's name has 1 to {LONGEST} visible characters, and does not begin with"
            f" {SAMPLE} or house:. Give it another."
        )
    if re.search(r"@\d+$", seen):
        raise BotError(
            f"The name {name} would read as a version of {seen.rpartition('@')[0]}."
            " Give it a name that does not end in @ and a number."
        )
    for other in taken:
        if _as_seen(other) == seen:
            raise BotError(
                f"The name {name!a} looks the same as {other!a}, which is taken. Give it another."
            )


def free_name(wanted: str, taken: Collection[str]) -> str:
    """The nearest name to `wanted` that may be used, whatever an author is called."""
    base = re.sub(r"[@:]", " ", _as_seen(tidy_text(wanted)))
    name = base = tidy_text(base)[: LONGEST - 5].strip() or "bot"
    seen, number = {_as_seen(other).casefold() for other in taken}, 1
    while name.casefold() in seen:
        number += 1
        name = f"{base} {number}"
    return name


def public_names(database: Database) -> dict[str, str]:
    """By bot: its alias, or for a sample that has kept its own name, that name."""
    roster = Roster(database)
    samples = {it.name: it.name for it in roster.newest() if it.origin == SAMPLE + it.name}
    return roster.aliases() | samples


def split_version(text: str) -> tuple[str, int | None]:
    """For instance "ada@2" as ("ada", 2)."""
    found = re.fullmatch(r"(.+)@(\d{1,9})", text)
    return (found[1], int(found[2])) if found else (text, None)
