"""Tells from its name and its first bytes whether a file is a manifest, a script or a tool."""

import posixpath
import re
from pathlib import PurePosixPath

from arena.bots.languages import INTERPRETERS
from arena.bots.unpack.trees import File

MANIFEST = "bot.toml"
MAIN_NAMES = ("bot", "main", "__main__", "index")
# The bytes that a compiled program begins with.
LINUX_PROGRAM = b"\x7fELF"
MACOS_PROGRAM = b"\xcf\xfa\xed\xfe"
_TOOLING = re.compile(r"setup|conftest|(run_?)?tests?(_.*)?|.*[_.]test", re.IGNORECASE)


def is_manifest(file: File) -> bool:
    return posixpath.basename(file.name) == MANIFEST


def is_program(head: bytes) -> bool:
    """Whether a file that begins with `head` says for itself that it can be run."""
    is_rust = head.startswith(b"#![")  # As in #![allow(dead_code)], which names no interpreter.
    return head.startswith((b"#!", LINUX_PROGRAM, MACOS_PROGRAM)) and not is_rust


def is_script(file: File) -> bool:
    return PurePosixPath(file.name).suffix.lower() in INTERPRETERS or is_program(file.head())


def is_tooling(file: File) -> bool:
    """Whether its name says that it tests or installs the bot."""
    return bool(_TOOLING.fullmatch(stem_of(file)))


def only_builds(script: File) -> bool:
    return stem_of(script).lower() in ("build", "compile", "make", "configure", "gradlew", "mvnw")


def stem_of(file: File) -> str:
    return PurePosixPath(file.name).stem
