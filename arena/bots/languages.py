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

# A go.mod names its author's version of Go, which an older one would refuse. This names ours.
_GO_VERSION = (
    "version=$(cd /; go env GOVERSION | grep -oE '[0-9]+[.][0-9]+' | head -n 1);"
    ' sed -i.old -e "/^toolchain /d" -e "s/^go [0-9].*/go $version/" go.mod'
)
_JAVAC = f"javac -J-Xmx1g -encoding UTF-8 -cp {{class_path}} -d {BUILT}"
_COMMENT = re.compile(rb"^[ \t]*+(?://.*|/\*(?s:.*?)(?:\*/|\Z))", re.MULTILINE)
"""A comment that begins its line. Any other might be inside a text."""


@dataclass(frozen=True)
class Language:
    """One row of the table. The commands are the shell's."""

    name: str
    suffixes: tuple[str, ...]
    """Those of its files of code, the usual one first."""
    program: str
    """Its compiler, or the command that runs a script."""
    version_flag: str = "--version"
    content_pattern: bytes = b""
    """A pattern by which its code is known, when a file's name says nothing."""
    main_pattern: bytes = b""
    """A pattern in the file where a compiled program begins."""
    build: str = ""
    """Empty if it is not compiled. See `recipes.py` for what stands in the braces."""
    run: str = f"./{BUILT}"
    companions: tuple[str, ...] = ()
    """The suffixes of other files that its compiler reads, such as headers."""
    project_file: str = ""
    """The file that makes a folder a project of this language's own build tool."""

    def begins_in(self, code: bytes) -> bool:
        """Whether the code has a main function, other than in a comment."""
        pattern = self.main_pattern
        return bool(pattern and re.search(pattern, _COMMENT.sub(b"", code), re.MULTILINE))


_C_MAIN = rb"^[ \t]*+(?:(?:int|void|auto|signed|int32_t)\s++)?main\s*+\("
_RUST_MAIN = rb"^[ \t]*+(?:pub )?fn main\s*+\("

COMPILED = (
    Language(
        name="Rust (Cargo)",
        suffixes=(".rs",),
        program="cargo",
        main_pattern=_RUST_MAIN,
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
        main_pattern=rb"^func main\(",
        build=f"{_GO_VERSION}; {_GO_BUILD} {{main_folder}}",
        project_file="go.mod",
    ),
    Language(
        name="C++",
        suffixes=(".cpp", ".cc", ".cxx", ".c++"),
        program="g++",
        content_pattern=rb"^#include\s*+<(?:\w++|bits/stdc\+\+\.h)>",
        main_pattern=_C_MAIN,
        build=f"g++ -O2 -std=gnu++20 -pthread {{includes}} -o {BUILT} {{sources}} {{libraries}}",
        companions=(".c", ".h", ".hpp", ".hh", ".hxx"),
    ),
    Language(
        name="C",
        suffixes=(".c",),
        program="gcc",
        content_pattern=rb"^#include\s*+[<\"]",
        main_pattern=_C_MAIN,
        build=f"gcc -O2 -pthread {{includes}} -o {BUILT} {{sources}} -lm {{libraries}}",
        companions=(".h",),
    ),
    Language(
        name="Rust",
        suffixes=(".rs",),
        program="rustc",
        content_pattern=rb"^fn main\(",
        main_pattern=_RUST_MAIN,
        build=f"rustc -O --edition 2021 --crate-name bot -o {BUILT} {{main}}",
    ),
    Language(
        name="Go",
        suffixes=(".go",),
        program="go",
        version_flag="version",
        content_pattern=rb"^package main[ \t]*+$",
        main_pattern=rb"^func main\(",
        build=f"{_GO_BUILD} {{sources_beside_main}}",
    ),
    Language(
        name="Kotlin",
        suffixes=(".kt",),
        program="kotlinc",
        version_flag="-version",
        content_pattern=rb"^fun main\(",
        main_pattern=rb"\bfun\s++main\s*+\(",
        build=f"export JAVA_OPTS=-Xmx1g; kotlinc {{sources}} -include-runtime -d {BUILT}.jar",
        run=f"{_JAVA} -jar {BUILT}.jar",
    ),
    Language(
        name="Java",
        suffixes=(".java",),
        program="javac",
        version_flag="-version",
        content_pattern=rb"\bstatic\s++void\s++main\s*+\(\s*+(?:final )?String",
        main_pattern=rb"\bvoid\s++main\s*+\(",
        # If the whole does not compile, that may be for a file that the bot does not use.
        build=(
            f"{_JAVAC} {{all_sources}}"
            f" || {_JAVAC} -sourcepath {{main_folder}} {{main}} >/dev/null 2>&1"
        ),
        run=f"{_JAVA} -cp {{class_path}} {{main_class}}",
    ),
    Language(
        name="C#",
        suffixes=(".cs",),
        program="mcs",
        content_pattern=rb"^using System\b",
        main_pattern=rb"\bstatic\s[\w\s<>]{1,40}\bMain\s*+\(",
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
        content_pattern=rb"^(?:from [\w.]++ import |import [\w., ]++$|def \w++\(.*\):)",
    ),
    Language(
        name="JavaScript",
        suffixes=(".js", ".mjs", ".cjs"),
        program="node",
        content_pattern=rb"\brequire\([\"']|^import .* from [\"']|\bconsole\.log\(",
    ),
    Language(name="Bash", suffixes=(".sh",), program="bash"),
    Language(name="Ruby", suffixes=(".rb",), program="ruby", content_pattern=rb"^require [\"']"),
    Language(name="Perl", suffixes=(".pl",), program="perl", content_pattern=rb"^use strict;"),
    Language(name="Lua", suffixes=(".lua",), program="lua", version_flag="-v"),
    Language(name="PHP", suffixes=(".php",), program="php", content_pattern=rb"\A<\?php"),
    Language(name="R", suffixes=(".r",), program="Rscript"),
    Language(name="Julia", suffixes=(".jl",), program="julia"),
)

[CPP] = [language for language in COMPILED if language.name == "C++"]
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
