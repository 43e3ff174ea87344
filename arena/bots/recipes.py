"""Works out the commands that build and run a bot in a compiled language, from its files."""

import posixpath
import re
import shlex
import tomllib
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from arena.bots.languages import BUILT, as_ascii, suffix_of
from arena.bots.unpack.compiled import CompiledBot
from arena.bots.unpack.trees import File, show_path
from arena.errors import BotError
from arena.text import decode_text

_LIBRARIES = {
    rb"zmq\.h(?:pp)?": "-lzmq",
    # Before its version 6, msgpack-c's library was named msgpackc.
    rb"msgpack\.h": "$(pkg-config --libs msgpack-c 2>/dev/null || echo -lmsgpackc)",
}
"""By the header that a C or C++ bot includes: how to link its library."""
_INCLUDED = re.compile(rb'^[ \t]*+#[ \t]*+include[ \t]*+"(?:[^"\n]*/)?([^"/\n]++)"', re.MULTILINE)
_CONDITIONAL = re.compile(rb"^#[ \t]*+if(?:def)?\b(?s:.*?)(?:^#[ \t]*+endif|\Z)", re.MULTILINE)
"""Code that is compiled only on request, such as a helper's own test."""
_JAVA_COMMENT_OR_TEXT = re.compile(r'//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"?|\'\\?.\'')
_JAVA_PACKAGE = re.compile(r"^[ \t]*+package\s++([\w.]++)", re.MULTILINE)
_JAVA_PART = re.compile(
    r"[{}]|(?P<main>\bvoid\s++main\s*+\()|(?P<public>\bpublic\s++(?:(?:final|abstract)\s++)?)?"
    r"\b(?:class|interface|enum|record)\s++(?P<type>\w++)"
)
_GO_REQUIREMENT = re.compile(r"^(?:require)?[ \t]*+([\w./~-]++)[ \t]++v\d", re.MULTILINE)


class Recipe:
    """A bot's two commands.

    Each `{name}` in `Language.build` and `Language.run` is filled from the property of that name.
    """

    def __init__(self, bot: CompiledBot, files: Sequence[File]) -> None:
        self._bot = bot
        self._files = {file.name: file for file in files}
        language = bot.language
        self._code = {
            file.name: as_ascii(file.head())
            for file in bot.code
            if suffix_of(file.name) in (*language.suffixes, *language.companions)
        }

    def build(self) -> tuple[str, ...]:
        """Raises BotError for a project that needs packages from the network."""
        if missing := self._outside_dependencies():
            raise BotError(
                f"Its {self._bot.language.project_file} asks for"
                f" {show_path(', '.join(missing))}, but a build has no network. Use only the"
                " standard library, or put those packages among the bot's files, in `vendor`."
            )
        return "sh", "-ec", self._filled(self._bot.language.build)

    def run(self) -> tuple[str, ...]:
        return tuple(shlex.split(self._filled(self._bot.language.run)))

    def _filled(self, command: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda name: getattr(self, name[1]), command)

    @cached_property
    def names_to_compile(self) -> dict[str, str]:
        """By the name of each file of code: the name that its compiler needs it to have.

        A download may have been renamed, as to "Bot (1).java", or have its suffix in capitals.
        """
        names: dict[str, str] = {}
        taken = set(self._files)
        for name, code in self._code.items():
            path = PurePosixPath(name).with_suffix(suffix_of(name))
            if path.suffix == ".java" and (public_type := _java_types(code)[0]):
                path = path.with_stem(public_type)
            is_included = name.rpartition("/")[2].encode(errors="replace") in self._included
            names[name] = name if is_included or str(path) in taken else str(path)
            taken.add(names[name])
        return names

    @cached_property
    def _included(self) -> set[bytes]:
        return {name for code in self._code.values() for name in _INCLUDED.findall(code)}

    def _paths(self, names: Sequence[str]) -> str:
        return shlex.join(f"./{self.names_to_compile[name]}" for name in names)

    def _own_sources(self) -> list[str]:
        """The files to compile: all but headers, those that are included, and other programs."""
        language = self._bot.language
        return [
            name
            for name, code in self._code.items()
            if name == self._bot.main
            or (
                suffix_of(name) in (*language.suffixes, ".c")
                and name.rpartition("/")[2].encode(errors="replace") not in self._included
                and not language.begins_in(_CONDITIONAL.sub(b"", code))
            )
        ]

    @property
    def main(self) -> str:
        return self._paths([self._bot.main])

    @property
    def main_folder(self) -> str:
        return shlex.quote(f"./{posixpath.dirname(self._bot.main)}")

    @property
    def sources(self) -> str:
        return self._paths(self._own_sources())

    @property
    def all_sources(self) -> str:
        return self._paths(list(self._code))

    @property
    def sources_beside_main(self) -> str:
        folder = posixpath.dirname(self._bot.main)
        return self._paths(
            [name for name in self._own_sources() if posixpath.dirname(name) == folder]
        )

    @property
    def includes(self) -> str:
        """Each folder that has a header, and those above it."""
        headers = (name for name in self._code if suffix_of(name).startswith(".h"))
        folders = {str(folder) for name in headers for folder in PurePosixPath(name).parents}
        # `-idirafter` puts them behind the system's, so that an author's time.h hides nothing.
        return shlex.join(f"-idirafter./{folder}" for folder in sorted(folders))

    @property
    def libraries(self) -> str:
        return " ".join(
            flags
            for header, flags in _LIBRARIES.items()
            if any(re.search(rb'include\s*+[<"]%b' % header, code) for code in self._code.values())
        )

    @property
    def class_path(self) -> str:
        """The classes that the build makes, the resources of Maven or Gradle, and any jars."""
        jars = (f"./{name}" for name in self._files if suffix_of(name) == ".jar")
        return shlex.quote(":".join([BUILT, "src/main/resources", *jars]))

    @property
    def main_class(self) -> str:
        code = self._code[self._bot.main]
        package = _JAVA_PACKAGE.search(_java_text(code))
        name = _java_types(code)[1] or PurePosixPath(self._bot.main).stem
        return shlex.quote(f"{package[1]}.{name}" if package else name)

    @property
    def binary(self) -> str:
        """The name of the program that Cargo makes."""
        package = self._cargo.get("package")
        if not isinstance(package, dict):
            raise BotError("Its Cargo.toml has no [package]. Submit the bot's own package.")
        listed = self._cargo.get("bin")
        by_path = {
            str(program.get("path")): program.get("name")
            for program in (listed if isinstance(listed, list) else ())
            if isinstance(program, dict)
        }
        main = self._bot.main
        by_convention = package.get("name") if main == "src/main.rs" else PurePosixPath(main).stem
        if main.endswith("/main.rs") and main != "src/main.rs":
            by_convention = PurePosixPath(main).parent.name
        return shlex.quote(str(by_path.get(main) or by_convention))

    @cached_property
    def _cargo(self) -> dict[str, Any]:
        try:
            return tomllib.loads(decode_text(self._files["Cargo.toml"].head()))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise BotError(f"Its Cargo.toml cannot be read: {error}.") from None

    def _outside_dependencies(self) -> list[str]:
        """The packages that a project asks for, and does not bring with it."""
        project_file = self._bot.language.project_file
        if not project_file or any(name.startswith("vendor/") for name in self._files):
            return []
        if project_file == "go.mod":
            text = decode_text(self._files[project_file].head())
            return [name for name in _GO_REQUIREMENT.findall(text) if f"{name} =>" not in text]
        dependencies = self._cargo.get("dependencies")
        return [
            name
            for name, source in (dependencies.items() if isinstance(dependencies, dict) else ())
            if not (isinstance(source, dict) and "path" in source)
        ]


def _java_text(code: bytes) -> str:
    """Java code without its comments and texts."""
    return _JAVA_COMMENT_OR_TEXT.sub(" ", code.decode(errors="replace"))


def _java_types(code: bytes) -> tuple[str | None, str | None]:
    """Of a Java file's outermost types: the one that is public, and the one that has `main`."""
    public = with_main = outermost = None
    depth = 0
    for part in _JAVA_PART.finditer(_java_text(code)):
        if part["type"] and depth == 0:
            outermost = part["type"]
            public = outermost if part["public"] else public
        elif part["main"]:
            with_main = with_main or outermost
        elif part[0] in "{}":
            depth += 1 if part[0] == "{" else -1
    return public, with_main
