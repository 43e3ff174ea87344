"""Makes up the names under which bots appear where their authors must not."""

import secrets
from collections.abc import Collection

_COLOURS = (
    "Amber", "Azure", "Bronze", "Cobalt", "Copper", "Coral", "Crimson", "Golden", "Indigo",
    "Lilac", "Maroon", "Ochre", "Russet", "Saffron", "Silver", "Teal",
)  # fmt: skip
_ANIMALS = (
    "Badger", "Bison", "Falcon", "Gecko", "Heron", "Ibex", "Jackal", "Lemur", "Lynx", "Marmot",
    "Narwhal", "Ocelot", "Otter", "Puffin", "Quokka", "Stoat", "Tapir", "Walrus", "Wombat",
)  # fmt: skip


def new_alias(taken: Collection[str]) -> str:
    """Make up an alias that is not taken, such as "Amber Otter" or "Amber Otter 7".

    It is drawn at random, so that it tells nothing of a name, or of the order of a class list.
    """
    alias = first = f"{secrets.choice(_COLOURS)} {secrets.choice(_ANIMALS)}"
    while alias in taken:
        alias = f"{first} {2 + secrets.randbelow(len(taken) + 1)}"
    return alias
