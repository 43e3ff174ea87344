"""What pages hold: the code in the docs, and the replays in a report."""

import base64
import re
import zlib
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def unpacked(text):
    found = re.findall(r'data-packed="([^"]+)"', text)
    return "".join(zlib.decompress(base64.b64decode(packed)).decode() for packed in found)


def readable(text):
    """With its replays unpacked, and without the base64 and decimals that spell words by chance."""
    return re.sub(r'data-packed="[^"]+"|;base64,[^"]+|(?<=\d)\.\d{5,}', "", text) + unpacked(text)
