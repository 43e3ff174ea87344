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
"""The most characters in a bot's name."""
_ROOM_FOR_A_NUMBER = 5
"""The characters kept free at the end of a name, for a space and a number that set it apart."""
LONGEST_FREE = LONGEST - _ROOM_FOR_A_NUMBER
"""The most characters that `free_name` keeps of a name."""
_RESERVED = (SAMPLE, "house:")
# Letters and marks that are drawn as nothing, beside those of the categories Cf and Zs.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0000-\U000e0fff]"
)


def _as_seen(name: str) -> str:
    """The name as it looks: normalised, with no invisible characters, and with single spaces."""
    plain = _BLANKS.sub("", unicodedata.normalize("NFKC", name))
    visible = "".join(character for character in plain if unicodedata.category(character) != "Cf")
    return " ".join(visible.split())


def name_key(name: str) -> str:
    """What two names share if people would take them for one."""
    return _as_seen(name).casefold()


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
    base = tidy_text(base)[:LONGEST_FREE].strip() or "bot"
    seen = {name_key(other) for other in taken}
    name = base
    number = 1
    while name.casefold() in seen:
        number += 1
        name = f"{base} {number}"
    return name


def public_names(database: Database) -> dict[str, str]:
    """By bot: its alias, or for a sample that has kept its own name, that name."""
    roster = Roster(database)
    samples = {bot.name: bot.name for bot in roster.newest() if bot.origin == SAMPLE + bot.name}
    return roster.aliases() | samples


def split_version(text: str) -> tuple[str, int | None]:
    """Split "ada@2" into ("ada", 2). A text with no version gives (text, None)."""
    parts = re.fullmatch(r"(.+)@(\d{1,9})", text)
    return (parts[1], int(parts[2])) if parts else (text, None)
