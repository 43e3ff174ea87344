"""Turns people's files into text, and makes text fit to show."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence

_log = logging.getLogger(__name__)

WESTERN = "cp1252"
LEGACY_ENCODINGS = (WESTERN, "cp1251", "cp1254")
"""What a file that is not Unicode may be taken for: Windows' Western, Cyrillic or Turkish.

The list is short on purpose. A few names give little to go by, and with more to choose from,
chardet takes a Western "José Peña" for Polish or Greek. Try short Western lists before adding one.
"""
_UNICODE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Control characters but tab and newline, line and direction overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def guess_encoding(data: bytes, legacy: Sequence[str] = LEGACY_ENCODINGS) -> str:
    """Python's name for the likeliest encoding of `data`: a form of Unicode, or one of `legacy`."""
    import chardet  # Here, since it would slow every command.

    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        include_encodings=(*_UNICODE_ENCODINGS, *legacy),
        max_bytes=len(data) + 1,  # The only accent may be on the last line.
        compat_names=False,
    )
    # A few Western names often tie with Cyrillic, and chardet would then put Cyrillic first.
    best = max(guesses, key=lambda guess: (guess["confidence"], guess["encoding"] == WESTERN))
    return best["encoding"] or WESTERN  # chardet names none if there are many control characters.


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """The text of a file, with plain newlines. Its encoding is guessed unless it is given."""
    text = data.decode(encoding or guess_encoding(data), "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def warn_unless_unicode(filename: str, encoding: str, samples: Iterable[str], advice: str) -> bool:
    """Say which legacy encoding a file was taken for, so that its owner can spot a wrong guess.

    The warning shows the first of `samples` that is not ASCII. If there is none, the guess did not
    matter, and nothing is said. Returns whether it warned.
    """
    if encoding in _UNICODE_ENCODINGS:
        return False
    sample = next((text for text in samples if not text.isascii()), None)
    if sample is None:
        return False
    _log.warning(
        '%s is not Unicode. It was read as %s, which gives "%s". If that is wrong, %s.',
        tidy_text(filename),
        encoding.replace("cp", "Windows-"),
        tidy_text(sample)[:200],
        advice,
    )
    return True


def is_wide(encoding: str) -> bool:
    """Whether a guessed encoding is UTF-16 or UTF-32, in which ordinary text holds zero bytes."""
    return encoding.startswith(("utf-16", "utf-32"))


def printable(text: str) -> str:
    """`text` with anything that could steer a terminal spelt out."""
    return _UNSAFE.sub(lambda unsafe: ascii(unsafe[0])[1:-1], text.replace("\r\n", "\n"))


def tidy_text(text: str) -> str:
    """`text` as one printable line, with one spelling for each accent and single spaces."""
    return printable(" ".join(unicodedata.normalize("NFC", text).split()))


def count(number: int, noun: str) -> str:
    """A number with its noun, such as "1 match" or "1,200 matches"."""
    if number == 1:
        return f"{number:,} {noun}"
    ending = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{ending}"
