"""Gets a bot's files ready for its build, which must remake what an earlier build left there.

Tools such as make and javac skip a product that is no older than its source, and a stored copy does
not have the author's file times. So each likely product is dated before the sources. None is
deleted, since a compiled library may have come without its source.
"""

import os
import re
import time
from pathlib import Path, PurePath

from arena.bots.unpack.trees import disk_file
from arena.text import decode_text

_COMPILED_SUFFIXES = {".o", ".obj", ".a", ".so", ".class", ".jar", ".exe", ".gch", ".pch", ".hi"}
# Programs and libraries of Linux, macOS and Windows, and WebAssembly.
_COMPILED_MARKS = (
    b"\x7fELF",
    b"\xcf\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"MZ",
    b"!<arch>",
    b"\0asm",
)
_OUTPUT_FOLDERS = {"build", "target", "dist", "out", "obj", "bin", "classes", "_build"}
_GENERATED_FROM = {".c": (".y", ".l", ".pyx"), ".cpp": (".y", ".l", ".pyx"), ".js": (".ts",)}
_MAKEFILE = re.compile(r"(gnu)?makefile|.*\.mk", re.IGNORECASE)
_VARIABLE = re.compile(r"^(\w++)[ \t]*+[:?]*+=(.{0,1000})", re.MULTILINE)
_RULE = re.compile(r"^([^\s#:=][^\n#:=]{0,1000}+):(?!:?=)", re.MULTILINE)
_MOST_MAKEFILES = 20
_HOUR = 3600


def ready_for_build(folder: Path, command: tuple[str, ...]) -> None:
    """Date the likely products before the sources, and make the folders that the build expects."""
    names = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    makefile_names = sorted(name for name in names if _MAKEFILE.fullmatch(PurePath(name).name))
    makefiles = [
        decode_text(disk_file(folder / name, name).head())
        for name in makefile_names[:_MOST_MAKEFILES]
    ]
    targets = {target for text in makefiles for target in _make_targets(text)}
    now = time.time()
    for name in names:
        date = now - _HOUR * _age(folder, PurePath(name), names, targets)
        os.utime(folder / name, (date, date))
    for name in _expected_folders("\n".join([" ".join(command), *makefiles])) - targets:
        if not (folder / name).exists():
            (folder / name).mkdir()


def _expected_folders(recipes: str) -> set[str]:
    """The output folders that the build uses but never makes. Empty folders are not in a copy."""
    if "mkdir" in recipes:
        return set()
    variables = dict(_VARIABLE.findall(recipes))
    used = re.findall(r"(?<![\w/-])(?:\./)?(\w++)/|\$[({](\w++)[)}]/", recipes)
    return _OUTPUT_FOLDERS.intersection(
        name or variables.get(variable, "").strip(" ./") for name, variable in used
    )


def _age(folder: Path, file: PurePath, names: set[str], targets: set[str]) -> int:
    """How many hours back to date a file. The later a build is likely to make it, the more."""
    with (folder / file).open("rb") as stream:
        if file.suffix in _COMPILED_SUFFIXES or stream.read(8).startswith(_COMPILED_MARKS):
            return 4
    if file.name in targets:
        return 3
    sources = (str(file.with_suffix(suffix)) for suffix in _GENERATED_FROM.get(file.suffix, ()))
    if f"%{file.suffix}" in targets or names.intersection(sources):
        return 2
    return 1 if _OUTPUT_FOLDERS.intersection(file.parts[:-1]) else 0


def _make_targets(makefile: str) -> set[str]:
    """The file names, and patterns such as `%.js`, that a makefile has rules for."""
    variables = dict(_VARIABLE.findall(makefile))
    words = set(" ".join(_RULE.findall(makefile)).split())
    used = set(re.findall(r"\$[({](\w++)[)}](?!/)", " ".join(words)))
    words.update(word for variable in used for word in variables.get(variable, "").split())
    return {word.rpartition("/")[2] for word in words}
