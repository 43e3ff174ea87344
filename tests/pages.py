"""What pages hold: the code in the docs, and the replays in a report."""

import base64
import re
import zlib
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    """The text of each code block in that language, on a page of the docs."""
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def unpacked(text):
    """The JSON of the replays that a page carries."""
    replays = re.findall(r'data-packed="([^"]+)"', text)
    return "".join(zlib.decompress(base64.b64decode(packed)).decode() for packed in replays)


def readable(text):
    """A page's text with its replays unpacked, to search for words that must not be there.

    Base64 and long decimals are left out, since they spell words and ids by chance.
    """
    return re.sub(r'data-packed="[^"]+"|;base64,[^"]+|(?<=\d)\.\d{5,}', "", text) + unpacked(text)
