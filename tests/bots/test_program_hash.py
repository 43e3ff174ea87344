"""Which copies count as the same program."""

import pytest

from arena.bots.copies import BotCopies
from arena.bots.program_hash import program_hash

BOT = {"bot.py": b"print(1)", "weights.txt": b"1 2 3"}


@pytest.mark.parametrize(
    ("other", "is_same"),
    [
        ({"renamed.py": b"print(1)", "weights.txt": b"1 2 3"}, True),
        ({**BOT, "bot.toml": b'name = "ada"  # Hello'}, True),
        ({**BOT, "bot.py": b"print(2)"}, False),
        ({**BOT, "weights.txt": b"1 2 4"}, False),
        ({"bot.py": b"print(1)", "other.txt": b"1 2 3"}, False),
        ({"bot.js": b"print(1)", "weights.txt": b"1 2 3"}, False),
        ({**BOT, "bot.toml": b'run = "python bot.py --fast"'}, False),
        ({**BOT, "bot.toml": b'build = "make"'}, False),
    ],
)
def test_only_names_and_wording_may_differ(tmp_path, other, is_same):
    copies = BotCopies(tmp_path)
    first, second = (copies.source(copies.put(files.items())) for files in (BOT, other))
    assert (program_hash(first) == program_hash(second)) == is_same
