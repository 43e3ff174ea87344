"""Entries with no bot.toml are built and played, and a refusal gives the true cause."""

import shutil
from pathlib import Path
from textwrap import indent

import pytest

from arena import BotError, League, new_bot
from arena.bots import installed, program
from arena.bots.copies import BotCopies
from arena.bots.languages import COMPILED
from arena.bots.manifest import Transport, read_manifest
from tests.bots import entries
from tests.matches import kinds, output, play
from tests.scripts import sdk_bot
from tests.web.servers import archive

MACOS_PROGRAM = b"\xcf\xfa\xed\xfe" + bytes(60)
CARGO = '[package]\nname = "my-bot"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n'
TO_BUILD = {
    "C": ("gcc", {"My Bot (1).c": entries.C}),
    "C++ with helpers, a test and an old build": (
        "g++",
        {
            "src/player.cpp": '#include "one.hpp"\n' + entries.C.replace("pow(id, 0)", "one()"),
            "src/one.cpp": '#include "inline.cpp"\nint one() { return two() / 2; }\n'
            "#ifdef TEST\nint main() {}\n#endif\n/*\nint main() {}\n*/\n",
            "src/inline.cpp": "int two() { return 2; }\n",
            "src/tune.cpp": "int main() {}\n",
            "include/one.hpp.txt": "// é\nint one();\n".encode("utf-16"),
            "tests/broken.cpp": "this does not compile",
            "build.sh": "make\n",
            "a.out": MACOS_PROGRAM,
        },
    ),
    "Rust saved by Windows": ("rustc", {"my bot.rs": f"// é\n{entries.RUST}".encode("cp1252")}),
    "Cargo": (
        "cargo",
        {
            "Cargo.toml": CARGO + '[[bin]]\nname = "train"\npath = "src/train.rs"',
            "src/main.rs": entries.RUST,
            "src/train.rs": "fn main() {}",
        },
    ),
    "Go": ("go", {"bot.go": entries.GO, "choose.go": f"package main\n{entries.GO_CHOOSE}"}),
    "a Go module": (
        "go",
        {
            "go.mod": "module mine\n\ngo 1.99.0\ntoolchain go1.99.1\n",
            "cmd/bot/main.go": entries.GO.replace("choose()", "brain.Choose()").replace(
                '"os"', '"os"; "mine/brain"'
            ),
            "brain/brain.go": "package brain\nfunc Choose() int { return 1 }\n",
        },
    ),
    "Java in a package, renamed": ("javac", {"Mine (2).java": f"package a.b;\n{entries.JAVA}"}),
    "Java beside a file that is broken": (
        "javac",
        {"Mine.java": entries.JAVA, "Old.java": "class"},
    ),
    "Kotlin": ("kotlinc", {"bot.kt": entries.KOTLIN}),
    "C#": ("mcs", {"Program.cs": entries.CSHARP}),
}


def needs(compiler):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")


def written(tmp_path, files):
    """The path to submit: the one file, or else the folder of them."""
    for name, content in files.items():
        path = tmp_path / "entry" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path if len(files) == 1 else tmp_path / "entry"


def manifest_of(tmp_path, files):
    copies = BotCopies(tmp_path / "copies")
    return read_manifest(copies.source(copies.add(written(tmp_path, files))))


def assert_always_plays_1(result):
    assert [fault.detail for fault in result.faults] == []
    assert result.games[0].payoffs[0] == 5


def problem_with(arena, files):
    arena.for_two()
    return League(arena.folder).check(written(arena.folder, files)).problem


@pytest.mark.parametrize(("compiler", "files"), TO_BUILD.values(), ids=TO_BUILD)
def test_source_code_is_built_and_played(tmp_path, sandboxed, compiler, files):
    needs(compiler)
    assert_always_plays_1(play(tmp_path, written(tmp_path, files)))


@pytest.mark.parametrize(("name", "compiler"), [("mine.cpp", "g++"), ("mine.rs", "rustc")])
def test_the_starter_plays_racehorse(arena, name, compiler):
    needs(compiler)
    checkup = arena.league.check(new_bot(arena.folder / name))
    assert (checkup.problem, checkup.moves > 5) == (None, True)


@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_a_bot_that_says_hello_on_standard_output_goes_on_there(tmp_path, sandbox):
    bot = "print('loading')\n" + entries.PYTHON.replace('"hello"', '"hel" + "lo"')
    result = play(tmp_path, bot, sandbox=sandbox, legs=2)
    assert_always_plays_1(result)
    assert output(result) == "loading\n" * 2


def test_a_stdio_script_that_ends_with_a_function_is_no_kaggle_agent(tmp_path):
    code = f"def main():\n{indent(entries.PYTHON, '    ')}if __name__ == '__main__':\n    main()\n"
    assert_always_plays_1(play(tmp_path, code))


def test_a_bot_that_says_hello_on_the_socket_keeps_standard_output_for_its_log(tmp_path):
    """It hides its import, so that it is offered both. Its input is empty, as it always was."""
    code = (
        "import sys\nsdk = __import__('proto' + 'col')\nprint('before')\n"
        "class Mine(sdk.Bot):\n    def act(self, turn):\n"
        '        print(\'{"type": "hello"}\' + sys.stdin.read(), "x" * 20_000)\n        return 1\n'
        "sdk.run(Mine)\nprint('after', end='')"
    )
    assert manifest_of(tmp_path, {"bot.py": code}).transport is Transport.EITHER
    result = play(tmp_path, code)
    assert_always_plays_1(result)
    assert output(result).startswith("before\n") and output(result).count("hello") == 5


def test_a_program_that_is_reached_through_a_link_keeps_its_name(tmp_path, sandboxed, monkeypatch):
    tools = tmp_path / "tools"
    (tools / "bin").mkdir(parents=True)
    (tools / "bin/many").write_text('#!/bin/sh\n[ "${0##*/}" = snake ] && exec python "$@"\n')
    (tools / "bin/many").chmod(0o755)
    (tools / "bin/snake").symlink_to("many")
    monkeypatch.setenv("PATH", str(tools / "bin"), prepend=":")
    for number, run in enumerate(["snake bot.py", "true && snake bot.py"]):
        files = {"bot.py": entries.PYTHON, "bot.toml": f'run = "{run}"'}
        (tmp_path / str(number)).mkdir()
        assert_always_plays_1(play(tmp_path / str(number), written(tmp_path, files)))


@pytest.mark.parametrize(
    ("files", "main_file"),
    [
        ({"bot.py.txt": sdk_bot("pass")}, "bot.py"),
        ({"bot.py (1)": sdk_bot("pass")}, "bot.py"),
        ({"download": entries.PYTHON}, "download.py"),
        ({"code.txt": entries.JAVA}, "code.java"),
        ({"code.txt": entries.GO}, "code.go"),
        ({"code.txt": entries.RUST.encode("utf-16")}, "code.rs"),
        ({"download.bin": archive({"a/bot.c": entries.C})}, "bot.c"),
        ({"bot.py": archive({"main.rs": entries.RUST})}, "main.rs"),
        ({"bot.zip": entries.PYTHON}, "bot.py"),
        ({"bot.zip.txt": archive({"bot.kt": entries.KOTLIN}), "notes.txt": "Hi"}, "bot.kt"),
        ({"mine.py": entries.PYTHON, "helper.py": "x = 1"}, "mine.py"),
        ({"bot.py": sdk_bot("pass"), "engine.c": entries.C}, "bot.py"),
        (
            {"run.sh": "./bot", "bot.c": 'int main() { getenv("ARENA_ENDPOINT"); "hello"; }'},
            "run.sh",
        ),
        ({"plot.py": "def main(): ...", "src/bot.c": entries.C}, "src/bot.c"),
        ({"referee.py": entries.PYTHON, "bot.c": entries.C}, "bot.c"),
        ({"build.sh": "cc bot.c", "bot.c": 'int main() { getenv("ARENA_ENDPOINT"); }'}, "bot.c"),
        ({"tune.py": "subprocess.run(command)", "player.py": entries.PYTHON}, "player.py"),
        ({"bot.py.txt": sdk_bot("pass"), "helper.py": "x = 1"}, "bot.py"),
        ({"bot.rs.txt": f"#![allow(dead_code)]\n{entries.RUST}"}, "bot.rs"),
        ({"bot.zip": archive({"bot.py": sdk_bot("pass")}), "try.cpp": "int main() {}"}, "bot.py"),
        (
            {
                "bot.zip": archive({"bot.py": sdk_bot("pass")}),
                "extras.zip": archive({"try.c": "int main() {}", "notes.txt": "import numpy"}),
            },
            "bot.py",
        ),
    ],
)
def test_the_bot_is_found_by_content(tmp_path, files, main_file):
    assert manifest_of(tmp_path, files).main_file == main_file


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"bot.py": '{\n "cells": []}'}, "is a notebook"),
        ({"bot.py": "<!DOCTYPE html><title>Sign in</title>"}, "is a web page"),
        ({"bot.cpp": r"{\rtf1\ansi int main"}, "Save it as plain text"),
        ({"one.c": entries.C, "two.c": entries.C}, "each of one.c, two.c has a main function"),
        ({"Cargo.toml": CARGO + 'serde = "1"', "src/main.rs": entries.RUST}, "asks for serde"),
        ({"go.mod": "require (\n\ta.b/c v1.0.0\n)", "main.go": entries.GO}, "asks for a.b/c"),
    ],
)
def test_what_cannot_be_a_bot_is_refused_at_once(tmp_path, files, words):
    with pytest.raises(BotError, match=words):
        manifest_of(tmp_path, files)


def test_a_missing_compiler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(program, "find_program", lambda name: None)
    [fault] = play(tmp_path, written(tmp_path, {"bot.kt": entries.KOTLIN})).faults
    assert "does not have the compiler, kotlinc" in fault.detail and "Python" in fault.detail

    files = {"bot.x": "", "bot.toml": 'build = "no-such-compiler bot.x"\nrun = "./bot"'}
    [fault] = play(tmp_path, written(tmp_path / "other", files)).faults
    assert "Its build needs no-such-compiler" in fault.detail


@pytest.mark.parametrize(
    ("first_line", "cause"),
    [
        ("from .helper import pick", "an import cannot begin with a dot"),
        ("from helper import pock", "It imports pock from helper, which has no such name"),
        ("import nowhere", "It imports nowhere, which is not among its files"),
        ("try: import nowhere\nexcept ImportError: 1 / 0", "before it said hello.\n"),
    ],
)
def test_a_refusal_has_the_true_cause_and_the_script(arena, first_line, cause):
    files = {"player.py": f"{first_line}\n{sdk_bot('pass')}", "helper.py": "pick = 1"}
    problem = problem_with(arena, files)
    assert cause in problem and "taken for the bot is player.py" in problem


@pytest.mark.parametrize("options", ["-u", "-B -W ignore", "-uO -Xutf8"])
def test_python_s_options_change_nothing_for_a_bot_named_like_a_module(tmp_path, options):
    files = {"random.py": sdk_bot("return 1"), "bot.toml": f'run = "python3 {options} random.py"'}
    assert kinds(play(tmp_path, written(tmp_path, files))) == []


def test_unmet_requirements_are_named_but_refuse_nothing_by_themselves(arena):
    wanted = "numpy\nPyZMQ<1  # old\n-r more.txt\nno-such-package>=2\nother; os_name == 'nt'\n"
    files = {"bot.py": sdk_bot("return 1"), "requirements.txt": wanted.encode("utf-16")}
    version = installed.python_packages()["pyzmq"]
    missing = f"does not have: PyZMQ<1 (it has {version}), no-such-package>=2."
    arena.for_two()
    checkup = arena.league.check(written(arena.folder, files))
    assert checkup.passed and missing in checkup.warnings[0]
    assert missing in problem_with(arena, files | {"bot.py": "import no_such_package"})


def test_the_manual_has_every_compiled_language():
    manual = (Path(__file__).parents[2] / "docs/bots.md").read_text()
    assert [row.name for row in COMPILED if f"| {row.name.split()[0]} |" not in manual] == []
