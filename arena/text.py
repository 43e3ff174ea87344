"""Text as people save it, and strangers' text made safe to show."""

import codecs
import re
import unicodedata

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Control characters but tab and newline, line and direction overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def wide_encoding(data: bytes) -> str | None:
    """The name of the file's encoding, if that is UTF-16 or UTF-32."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    if encoding is None and len(data) >= 4 and data[:4].count(0) == 2:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return encoding


def decode_text(data: bytes) -> str:
    """The text of a file from any common editor, with plain newlines."""
    try:
        text = data.decode(wide_encoding(data) or "utf-8")
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """`text` with anything that could steer a terminal spelt out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def tidy_text(text: str) -> str:
    """One line, with one spelling for accents and spaces, and nothing that steers a terminal."""
    return printable(" ".join(unicodedata.normalize("NFC", text).split()))


def count(number: int, noun: str) -> str:
    """For instance "1 match" and "1,200 matches"."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('ch') else 's'}"
