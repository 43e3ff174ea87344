"""Recognises a bot that is source code in a compiled language, and finds where it begins."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from arena.bots.languages import COMPILED, CPP, Language, as_ascii, is_compiled_code, suffix_of
from arena.bots.unpack.trees import File, show_some
from arena.errors import BotError

_MAIN_NAMES = ("bot", "main", "program")
_HELLO = re.compile(rb"""["']hello\\?["']""")
# Tests, examples, other people's packages, and what build tools leave behind.
_NOT_THE_BOT = re.compile(
    r"(?:\A|/)(?:tests?|examples|benches|target|build|obj"
    r"|CMakeFiles|cmake-build-[^/]*|node_modules|vendor)/"
    r"|\Abuild\.rs\Z|(?:\A|/)(?:test_[^/]*|[^/]*(?:_test|Tests?))\.\w+\Z"
)


class CompiledBot(NamedTuple):
    """A bot that the arena builds without being told how."""

    language: Language
    main: str
    """The name of the file where it begins, or else of its project's file."""
    code: Sequence[File]
    """Its files, without tests and the like."""

    @property
    def folder(self) -> str:
        """The folder that its build runs in: that of its project's file, or else the top one."""
        projects = _named(self.code, self.language.project_file)
        return posixpath.dirname(projects[0].name) if projects else ""


def says_hello(*files: File) -> bool:
    """Whether the code has the protocol's first message in it: the text "hello", and `protocol`."""
    codes = [as_ascii(file.head()) for file in files]
    has_hello = any(_HELLO.search(code) for code in codes)
    return has_hello and any(b"protocol" in code.lower() for code in codes)


def own_code(files: Sequence[File]) -> list[File]:
    """The files without tests, examples and builds, unless those have all the compiled code."""
    own = [file for file in files if not _NOT_THE_BOT.search(file.name)]
    return own if any(is_compiled_code(file.name) for file in own) else list(files)


def compiled_bot(files: Sequence[File]) -> CompiledBot | None:
    """The program that the files are the source of, if any. Raises BotError if several could be."""
    code = own_code(files)
    programs: dict[str, CompiledBot] = {}
    in_a_project: set[str] = set()
    for language in COMPILED:
        sources = [
            file
            for file in code
            if suffix_of(file.name) in language.suffixes and file.name not in in_a_project
        ]
        projects = _named(code, language.project_file)
        if language.project_file and not (projects and sources):
            continue
        in_a_project.update(file.name for file in sources if projects)
        mains = [file for file in sources if language.begins_in(as_ascii(file.head()))]
        for file in mains or projects[:1]:
            programs[file.name] = CompiledBot(_true_language(language, file), file.name, code)
    if not programs:
        return _without_a_main(code)

    mains = [file for file in code if file.name in programs]
    greeting = [file for file in mains if says_hello(file)]
    named = [
        file for file in greeting or mains if PurePosixPath(file.name).stem.lower() in _MAIN_NAMES
    ]
    for candidates in (mains, greeting, named):
        if len(candidates) == 1:
            return programs[candidates[0].name]
    raise BotError(
        f"It is not clear which program to build: each of {show_some(greeting or mains)} has a main"
        " function. Leave out all but one, or add a bot.toml that gives `build` and `run`."
    )


def _true_language(language: Language, main: File) -> Language:
    """The language that the file's suffix names, unless it is C++ that was saved as C."""
    is_cpp = language.name == "C" and re.search(CPP.content_pattern, as_ascii(main.head()), re.M)
    return CPP if is_cpp else language


def _without_a_main(code: Sequence[File]) -> CompiledBot | None:
    """The first source file as a program, so that its compiler says what is missing."""
    for language in COMPILED:
        for file in code:
            if suffix_of(file.name) in language.suffixes and not language.project_file:
                return CompiledBot(language, file.name, code)
    return None


def _named(files: Sequence[File], name: str) -> list[File]:
    """The files of that name, in whichever folder, the shallowest first."""
    found = (file for file in files if posixpath.basename(file.name) == name)
    return sorted(found, key=lambda file: file.name.count("/"))
