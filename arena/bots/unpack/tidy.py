"""Makes files that were saved on any system work on this one."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from arena.bots.unpack.main_script import INTERPRETERS
from arena.bots.unpack.trees import File
from arena.text import decode_text, wide_encoding

_SOURCE_SUFFIXES = {*INTERPRETERS, ".toml", ".c", ".h", ".cc", ".cpp"} - {".jar"}
_CONTROL_BYTE = re.compile(rb"[\x00-\x06\x0e-\x19\x1c-\x1f]")


def tidy(files: Sequence[File]) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content as they are stored."""
    names = _composed_names(files)
    return ((names.get(f.name, f.name), _tidy_content(f.name, f.read())) for f in files)


def is_source(name: str) -> bool:
    return PurePath(name).suffix.lower() in _SOURCE_SUFFIXES


def _composed_names(files: Sequence[File]) -> dict[str, str]:
    """New names for files whose accents are encoded otherwise than in the code that opens them.

    macOS may store é as e and an accent, and finds the file by either spelling. Linux does not.
    """
    composed = {file.name: unicodedata.normalize("NFC", file.name) for file in files}
    changed = {old: new for old, new in composed.items() if new not in composed}
    words: set[str] = set()
    for file in files if changed else ():
        if is_source(file.name) and len(words) < 100_000:
            words |= _accented_words(decode_text(file.head()))
    return {old: new for old, new in changed.items() if _accented_words(new) & words}


def _accented_words(text: str) -> set[str]:
    return {word for word in re.findall(r"[^\W\d_]+", text) if not word.isascii()}


def _tidy_content(name: str, data: bytes) -> bytes:
    """Source code as UTF-8 with plain newlines, which shells and compilers insist on."""
    script = data.removeprefix(b"\xef\xbb\xbf").startswith(b"#!")
    if not (script or is_source(name)) or _has_binary_part(name, data):
        return data
    if b"coding" in data[:200] and b"utf" not in data[:200].lower():
        return data.replace(b"\r\n", b"\n")  # It declares an encoding of its own.
    return decode_text(data).encode()


def _has_binary_part(name: str, data: bytes) -> bool:
    """Whether data follows the code, as in a shell script that unpacks its own tail."""
    if wide_encoding(data):
        return False
    if b"\0" in data:
        return True
    first_line = data[:256].partition(b"\n")[0]
    if is_source(name) and not name.lower().endswith((".sh", ".pl", ".rb", ".php")):
        return False  # Its language allows no tail.
    if first_line.endswith(b"\r") or first_line.startswith(b"\xef\xbb\xbf"):
        return False  # A Windows editor saved it, so it is text.
    return bool(_CONTROL_BYTE.search(data)) or data.decode(errors="ignore").encode() != data
