"""However a source file was saved, it keeps the digest that released leagues have stored."""

import gzip

import pytest

from arena.text import decode_text
from arena.toml_file import parse_toml
from tests.bots.packing import folder_of

# The digests are those that commit 1cecc40 gives.
SAVED = [
    ("José Peña", "utf-8", "d6c19c9c8d4df77f471b63f5e32851de"),
    ("José Peña", "utf-8-sig", "d6c19c9c8d4df77f471b63f5e32851de"),
    ("José Peña", "utf-16", "d6c19c9c8d4df77f471b63f5e32851de"),
    ("José Peña", "utf-16-le", "d6c19c9c8d4df77f471b63f5e32851de"),
    ("José Peña", "utf-16-be", "d6c19c9c8d4df77f471b63f5e32851de"),
    ("José Peña", "utf-32", "d6c19c9c8d4df77f471b63f5e32851de"),
    ("José Peña", "cp1252", "d6c19c9c8d4df77f471b63f5e32851de"),
    ("José Peña", "mac-roman", "2c9c7418ea015c79c2acbeaf814d6d59"),
    ("José Peña", "cp437", "17066e3d8bd0f4a0507060d48cfda744"),
    ("Иван Петров", "utf-8", "ad6b4fd6c83183a913279d6418f9aaff"),
    ("Иван Петров", "utf-16", "ad6b4fd6c83183a913279d6418f9aaff"),
    ("Иван Петров", "cp1251", "e4cc4c59c7778ae61487ec7809c05e97"),
    ("Иван Петров", "koi8-r", "aa3038806f9b05e70376066b12b583d6"),
    ("Łukasz Wałęsa", "cp1250", "d6c1a80f980c0f5b23405d5dfeeb0ece"),
    ("Ayşe Doğan", "cp1254", "4a7fc928de705df6ec2331692d4c097f"),
    ("山田 太郎", "shift_jis", "e6d22eb5c9d1aae8c2a7a2ae27167ff7"),
    ("山田 太郎", "iso2022_jp", "b67b85adef5527aed99a9a3085b75370"),
    ("王伟", "gbk", "ddf0092218c69d20a2208ebdf3b99b57"),
]
ODD_SOURCES = {
    "declared": (
        b"# coding: cp1251\r\nprint('\xc8\xe2\xe0\xed')\r\n",
        "b5abfc12df15bf83d3e7a24b4d44cf75",
    ),
    "accent last": (b"print(1)  # caf\xe9", "d7d260bf0fae4294caa6704f654899f9"),
    "accent far down": (b"x = 1\n" * 60_000 + b"# caf\xe9\n", "34d3981baa4a14c896043b421f315504"),
    "utf-8 far down": (
        b"x = 1\n" * 60_000 + b"# caf\xc3\xa9\n",
        "34d3981baa4a14c896043b421f315504",
    ),
    "control characters": (b"print('\x1b[1m\xe9\x1b[0m')\r\n", "3ad3c9ed81b42f12a5c5c281122c4ae8"),
    "empty": (b"", "756dc218ba6117471cd9dda98a164535"),
}


@pytest.mark.parametrize(("name", "encoding", "digest"), SAVED)
def test_a_script_keeps_its_digest(tmp_path, copies, name, encoding, digest):
    source = f"# By {name}\r\nprint(1)\r\n".encode(encoding)
    assert copies.add(folder_of(tmp_path / "ada", {"bot.py": source})) == digest


@pytest.mark.parametrize("case", ODD_SOURCES)
def test_an_odd_script_keeps_its_digest(tmp_path, copies, case):
    source, digest = ODD_SOURCES[case]
    assert copies.add(folder_of(tmp_path / "ada", {"bot.py": source})) == digest


@pytest.mark.parametrize("padding", [b"", b" "])
@pytest.mark.parametrize("tail", [gzip.compress(b"1", mtime=0), "12 34\n".encode("utf-16-le") * 20])
def test_a_binary_tail_is_not_taken_for_utf_16(tmp_path, copies, tail, padding):
    script = b'#!/bin/sh\ntail -n +4 "$0"\nexit\n' + padding + tail
    digest = copies.add(folder_of(tmp_path / "ada", {"bot.sh": script}))
    assert copies.contents(digest) == [("bot.sh", script)]


def test_a_bot_that_is_not_unicode_gets_one_warning(tmp_path, copies, caplog):
    files = {"bot.py": "x = 1\n# Иван\n".encode("cp1251"), "other.py": "# Иван".encode("cp1251")}
    copies.add(folder_of(tmp_path / "ada", files))
    assert caplog.messages == [
        'bot.py is not Unicode. It was read as Windows-1252, which gives "# Èâàí".'
        " If that is wrong, save it as UTF-8."
    ]


@pytest.mark.parametrize(("name", "encoding"), [("José Peña", "cp1252"), ("Иван Петров", "cp1251")])
def test_a_guess_at_a_toml_file_is_shown_only_if_a_value_depends_on_it(caplog, name, encoding):
    assert decode_text(name.encode(encoding)) == name
    assert parse_toml(f"# {name}\ngame = 1".encode(encoding), "a.toml", ["game"]) == {"game": 1}
    assert caplog.messages == []
    assert parse_toml(f'game = "{name}"'.encode(encoding), "a.toml", ["game"]) == {"game": name}
    assert f'which gives "{name}"' in caplog.text


@pytest.mark.parametrize("layout", ["Name,ID\r\n{},100\r\n", "Name;Email\r\n{};a@example.org\r\n"])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [("José Peña", "cp1252"), ("Ángel Núñez", "cp1252"), ("Иван Петров", "cp1251")],
)
def test_a_list_of_one_name_is_read_rightly(layout, name, encoding):
    text = layout.format(name)
    assert decode_text(text.encode(encoding)) == text.replace("\r\n", "\n")
