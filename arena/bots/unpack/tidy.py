"""Makes files that were saved on any system work on this one.

What comes out is hashed to name the bot's copy. It must therefore stay the same from release to
release, or a stored bot that is submitted again would count as a new version.
"""

import codecs
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from arena.bots.unpack.trees import File
from arena.text import WESTERN, decode_text, guess_encoding, is_wide, warn_unless_unicode

_SOURCE_SUFFIXES = {
    ".py",
    ".js",
    ".mjs",
    ".cjs",
    ".sh",
    ".rb",
    ".pl",
    ".lua",
    ".php",
    ".r",
    ".jl",
    ".java",
    ".toml",
    ".c",
    ".h",
    ".cc",
    ".cpp",
}
"""This never grows, since that would change digests. Other code is tidied when it is built."""
_MAY_HAVE_A_TAIL = (".sh", ".pl", ".rb", ".php")
"""The languages that allow binary data after the code."""
_CONTROL_BYTE = re.compile(rb"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_PLAIN_START = re.compile(rb"[\t\n\r -~]{4}")
_MOST_ACCENTED_WORDS = 100_000


def tidy(files: Sequence[File]) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content as they are stored.

    Source code becomes UTF-8 with plain newlines, which shells and compilers insist on.
    """
    new_names = _composed_names(files)
    has_warned = False
    for file in files:
        data = file.read()
        encoding = _encoding_if_text(file.name, data)
        if encoding and _declares_its_encoding(data):
            data = data.replace(b"\r\n", b"\n")
        elif encoding:
            text = decode_text(data, encoding)
            data = text.encode()
            if not has_warned:
                lines = text.split("\n")
                has_warned = warn_unless_unicode(file.name, encoding, lines, "save it as UTF-8")
        yield new_names.get(file.name, file.name), data


def is_source(name: str) -> bool:
    return PurePath(name).suffix.lower() in _SOURCE_SUFFIXES


def _source_encoding(data: bytes) -> str:
    """A form of Unicode, or else Windows-1252. A wider choice would change stored bots' digests."""
    return guess_encoding(data, legacy=[WESTERN])


def _composed_names(files: Sequence[File]) -> dict[str, str]:
    """New names for the files whose accents are spelt otherwise than in the code that opens them.

    macOS may store é as e and an accent, and finds the file by either spelling. Linux does not.
    """
    composed = {file.name: unicodedata.normalize("NFC", file.name) for file in files}
    changed = {old: new for old, new in composed.items() if new not in composed}
    if not changed:
        return {}
    words_in_code: set[str] = set()
    for file in files:
        if is_source(file.name) and len(words_in_code) < _MOST_ACCENTED_WORDS:
            head = file.head()
            words_in_code |= _accented_words(decode_text(head, _source_encoding(head)))
    return {old: new for old, new in changed.items() if _accented_words(new) & words_in_code}


def _accented_words(text: str) -> set[str]:
    return {word for word in re.findall(r"[^\W\d_]+", text) if not word.isascii()}


def _encoding_if_text(name: str, data: bytes) -> str | None:
    """The encoding of a file that is source code throughout. None for any other file."""
    if not is_source(name) and not data.removeprefix(codecs.BOM_UTF8).startswith(b"#!"):
        return None
    encoding = _source_encoding(data)
    # The zero bytes in a binary tail can pass for UTF-16, but the script above it is plain ASCII.
    if is_wide(encoding) and not _PLAIN_START.match(data):
        return encoding
    return None if _has_binary_part(name, data) else encoding


def _declares_its_encoding(data: bytes) -> bool:
    """Whether it begins with a line such as `# coding: latin-1`, so its bytes must be kept."""
    head = data[:200]
    return b"coding" in head and b"utf" not in head.lower()


def _has_binary_part(name: str, data: bytes) -> bool:
    """Whether data follows the code, as in a shell script that unpacks its own tail."""
    if b"\0" in data:
        return True
    if is_source(name) and not name.lower().endswith(_MAY_HAVE_A_TAIL):
        return False
    first_line = data[:256].partition(b"\n")[0]
    if first_line.endswith(b"\r") or first_line.startswith(codecs.BOM_UTF8):
        return False  # A Windows editor saved it, so it is text.
    is_utf8 = data.decode(errors="ignore").encode() == data
    return not is_utf8 or bool(_CONTROL_BYTE.search(data))
