"""Names files by their contents, since browsers and phones rename downloads."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from arena.bots.languages import LANGUAGES, as_ascii, suffix_of
from arena.bots.unpack.archives import is_archive
from arena.bots.unpack.trees import File, show_path
from arena.errors import BotError

_CODE_SUFFIXES = {suffix for language in LANGUAGES for suffix in language.suffixes}
_HEADER_SUFFIXES = {suffix for language in LANGUAGES for suffix in language.companions}
# As in bot.py.txt, "bot.py (1)", bot.py-2 and bot.py.download.
_INNER_SUFFIX = re.compile(
    r"(.+?\.[a-z+]+)(?: ?\(\d+\)|[-.]\d+|\.(?:txt|text|bin|download))+", re.I
)
_SAYS_NOTHING = ("", ".txt", ".text", ".bin", ".dat", ".download", ".file", ".unknown")
_MEANT_AS_A_BOT = re.compile(rb"protocol|ARENA_ENDPOINT|sample_bots|def \w*?agent|\(obs")
_ARCHIVE_MARKS = (b"PK\3\4", b"\x1f\x8b", b"BZh", b"\xfd7zXZ")
_PACKED_BUT_NO_ARCHIVE = re.compile(
    r"\.(jar|docx|xlsx|pptx|od[tsp]|npz|pth?|keras|gz|bz2|xz)\Z", re.I
)
NOTEBOOK = (
    "is a notebook, which cannot be run as a bot. Export it as a Python script"
    " (jupyter nbconvert --to script), and submit that."
)
_NOT_CODE = {
    rb'\s*+\{\s*+"(?:cells|nbformat|metadata)"': NOTEBOOK,
    rb"(?i)\s*+<(?:!doctype html|html)": (
        "is a web page, whatever its name says. Download the file itself, and not the page that"
        " shows it."
    ),
    rb"\{\\rtf|%PDF-": "is a formatted document, whatever its name says. Save it as plain text.",
}
"""By the pattern that a file begins with: why it is no bot."""


def is_packed(file: File) -> bool:
    """Whether the file is an archive: by its content, and not by the end of its name alone."""
    head = file.head()
    if head.startswith(_ARCHIVE_MARKS) or head[257:262] == b"ustar":
        return is_archive(file.name) or not _PACKED_BUT_NO_ARCHIVE.search(file.name)
    # An archive may have something before it. If it is only damaged, unpacking says so.
    return is_archive(file.name) and (b"PK\5\6" in head or not _suffix_by_content(head))


def refuse_if_not_code(file: File) -> None:
    """Raise BotError for a file that is a notebook, a web page or a document."""
    for pattern, problem in _NOT_CODE.items():
        if re.match(pattern, as_ascii(file.head())) and suffix_of(file.name) != ".php":
            raise BotError(f"{show_path(file.name)} {problem}")


def without_added_suffix(name: str) -> str:
    """The name that a file had before it was downloaded: bot.py for bot.py.txt."""
    parts = _INNER_SUFFIX.fullmatch(name)
    known = (*_CODE_SUFFIXES, *_HEADER_SUFFIXES, ".toml")
    return parts[1] if parts and (suffix_of(parts[1]) in known or is_archive(parts[1])) else name


def with_added_suffixes_removed(files: Sequence[File]) -> list[File]:
    """The files, without the suffixes that were added to their names."""
    return _renamed(files, lambda file: without_added_suffix(file.name))


def named_by_content(files: Sequence[File]) -> list[File]:
    """The files, with code and archives named as such. It is for files among which no bot shows."""
    return _renamed(files, _true_name)


def _renamed(files: Sequence[File], new_name: Callable[[File], str]) -> list[File]:
    """The files, each with its new name unless that is taken."""
    by_name = {file.name: file for file in files}
    for file in files:
        if (name := new_name(file)) not in by_name:
            by_name[name] = by_name.pop(file.name)._replace(name=name)
    return [by_name[name] for name in sorted(by_name)]


def _true_name(file: File) -> str:
    name = without_added_suffix(file.name)
    if is_packed(file):
        return name if is_archive(name) else f"{name}.zip"
    # Notes may quote a line of code, so it must also show that it is meant to be a bot.
    is_a_bot = _MEANT_AS_A_BOT.search(as_ascii(file.head()))
    if is_a_bot and (suffix_of(name) in _SAYS_NOTHING or is_archive(name)):
        suffix = _suffix_by_content(file.head())
        return str(PurePosixPath(name).with_suffix(suffix)) if suffix else name
    return name


def _suffix_by_content(head: bytes) -> str | None:
    """The usual suffix of the first language whose code the file looks like."""
    code = as_ascii(head)
    for language in LANGUAGES:
        if language.content_pattern and re.search(language.content_pattern, code, re.MULTILINE):
            is_module = language.name == "JavaScript" and re.search(rb"(?m)^import ", code)
            return ".mjs" if is_module else language.suffixes[0]
    return None
