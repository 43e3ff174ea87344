"""The languages whose bots need no bot.toml, and how each is recognised, built and run."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

BUILT = ".arena-bot"
"""The name of what a build makes. No file of an author's is likely to have it."""

# Every thread of a JVM runs on the bot's clock and within its memory. These flags choose the
# simplest collector, and a heap that starts small and grows only as far as it is needed.
_JAVA = "java -Xms16m -XX:+UseSerialGC -XX:-UsePerfData"
# Without these, Go would try to download a newer compiler, or ask Git about the folder.
_GO_BUILD = f"export GOTOOLCHAIN=local GOPROXY=off GOFLAGS=-buildvcs=false; go build -o {BUILT}"


@dataclass(frozen=True)
class Language:
    """One row of the table. The commands are the shell's."""

    name: str
    suffixes: tuple[str, ...]
    """Those of its files of code, the usual one first."""
    program: str
    """Its compiler, or the command that runs a script."""
    version_flag: str = "--version"
    sign: bytes = b""
    """A pattern by which its code is known, when a file's name says nothing."""
    main: bytes = b""
    """A pattern in the file where a compiled program begins."""
    build: str = ""
    """Empty if it is not compiled. See `recipes.py` for what stands in the braces."""
    run: str = f"./{BUILT}"
    companions: tuple[str, ...] = ()
    """The suffixes of other files that its compiler reads, such as headers."""
    project_file: str = ""
    """The file that makes a folder a project of this language's own build tool."""

    def begins_in(self, code: bytes) -> bool:
        return bool(self.main and re.search(self.main, code, re.MULTILINE))


_C_MAIN = rb"^[ \t]*+(?:(?:int|void|auto|signed|int32_t)\s++)?main\s*+\("

COMPILED = (
    Language(
        name="Rust (Cargo)",
        suffixes=(".rs",),
        program="cargo",
        build=(
            'cargo build --release --offline --target-dir "$TMPDIR/target";'
            f' cp "$TMPDIR"/target/release/{{binary}} {BUILT}'
        ),
        project_file="Cargo.toml",
    ),
    Language(
        name="Go (module)",
        suffixes=(".go",),
        program="go",
        version_flag="version",
        main=rb"^func main\(",
        build=f"{_GO_BUILD} {{main_folder}}",
        project_file="go.mod",
    ),
    Language(
        name="C++",
        suffixes=(".cpp", ".cc", ".cxx", ".c++"),
        program="g++",
        sign=rb"^#include\s*+<(?:\w++|bits/stdc\+\+\.h)>",
        main=_C_MAIN,
        build=f"g++ -O2 -std=gnu++20 -pthread {{includes}} -o {BUILT} {{sources}} {{libraries}}",
        companions=(".c", ".h", ".hpp", ".hh", ".hxx"),
    ),
    Language(
        name="C",
        suffixes=(".c",),
        program="gcc",
        sign=rb"^#include\s*+[<\"]",
        main=_C_MAIN,
        build=f"gcc -O2 -pthread {{includes}} -o {BUILT} {{sources}} -lm {{libraries}}",
        companions=(".h",),
    ),
    Language(
        name="Rust",
        suffixes=(".rs",),
        program="rustc",
        sign=rb"^fn main\(",
        main=rb"^[ \t]*+(?:pub )?fn main\s*+\(",
        build=f"rustc -O --edition 2021 --crate-name bot -o {BUILT} {{main}}",
    ),
    Language(
        name="Go",
        suffixes=(".go",),
        program="go",
        version_flag="version",
        sign=rb"^package main[ \t]*+$",
        main=rb"^func main\(",
        build=f"{_GO_BUILD} {{sources_beside_main}}",
    ),
    Language(
        name="Kotlin",
        suffixes=(".kt",),
        program="kotlinc",
        version_flag="-version",
        sign=rb"^fun main\(",
        main=rb"\bfun\s++main\s*+\(",
        build=f"export JAVA_OPTS=-Xmx1g; kotlinc {{sources}} -include-runtime -d {BUILT}.jar",
        run=f"{_JAVA} -jar {BUILT}.jar",
    ),
    Language(
        name="Java",
        suffixes=(".java",),
        program="javac",
        version_flag="-version",
        sign=rb"\bstatic\s++void\s++main\s*+\(\s*+(?:final )?String",
        main=rb"\bvoid\s++main\s*+\(",
        build=f"javac -J-Xmx1g -encoding UTF-8 -cp {{class_path}} -d {BUILT} {{all_sources}}",
        run=f"{_JAVA} -cp {{class_path}} {{main_class}}",
    ),
    Language(
        name="C#",
        suffixes=(".cs",),
        program="mcs",
        sign=rb"^using System\b",
        main=rb"\bstatic\s[\w\s<>]{1,40}\bMain\s*+\(",
        build=f"mcs -optimize+ -unsafe -r:System.Numerics -out:{BUILT}.exe {{sources}}",
        run=f"mono {BUILT}.exe",
    ),
)
"""In order of precedence: a project goes before loose files, and C++ may have C beside it."""

INTERPRETED = (
    Language(
        name="Python",
        suffixes=(".py",),
        program="python",
        sign=rb"^(?:from [\w.]++ import |import [\w., ]++$|def \w++\(.*\):)",
    ),
    Language(
        name="JavaScript",
        suffixes=(".js", ".mjs", ".cjs"),
        program="node",
        sign=rb"\brequire\([\"']|^import .* from [\"']|\bconsole\.log\(",
    ),
    Language(name="Bash", suffixes=(".sh",), program="bash"),
    Language(name="Ruby", suffixes=(".rb",), program="ruby", sign=rb"^require [\"']"),
    Language(name="Perl", suffixes=(".pl",), program="perl", sign=rb"^use strict;"),
    Language(name="Lua", suffixes=(".lua",), program="lua", version_flag="-v"),
    Language(name="PHP", suffixes=(".php",), program="php", sign=rb"\A<\?php"),
    Language(name="R", suffixes=(".r",), program="Rscript"),
    Language(name="Julia", suffixes=(".jl",), program="julia"),
)

LANGUAGES = (*COMPILED, *INTERPRETED)

INTERPRETERS = {
    **{suffix: language.program for language in INTERPRETED for suffix in language.suffixes},
    ".java": "java",
    ".jar": "java -jar",
}
"""By suffix: the command that runs such a file as it is."""


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_compiled_code(name: str) -> bool:
    return any(suffix_of(name) in language.suffixes for language in COMPILED)


def as_ascii(code: bytes) -> bytes:
    """The code in a form that patterns can be looked for in, however it was saved.

    That is without a byte order mark, the zero bytes of UTF-16, or carriage returns.
    """
    return code.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\r", b"\n")
