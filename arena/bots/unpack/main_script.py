"""Works out where among its files a bot is, and which script starts it."""

import posixpath
import re
import sys
from collections.abc import Sequence
from pathlib import PurePosixPath

from arena.bots.languages import INTERPRETERS, LANGUAGES, is_compiled_code, suffix_of
from arena.bots.unpack.compiled import CompiledBot, compiled_bot, own_code, says_hello
from arena.bots.unpack.kaggle_agent import (
    USUAL_NAMES,
    agent_among,
    imports,
    imports_the_protocol,
    is_agent,
    is_tool,
    speaks_protocol,
)
from arena.bots.unpack.trees import File, show_path, show_some
from arena.bots.unpack.true_names import NOTEBOOK, without_added_suffix
from arena.errors import BotError

MANIFEST = "bot.toml"
MAIN_NAMES = ("bot", "main", "__main__", "index")
# The bytes that a compiled program begins with.
LINUX_PROGRAM = b"\x7fELF"
MACOS_PROGRAM = b"\xcf\xfa\xed\xfe"

_MOST_SCRIPTS_COMPARED = 100
"""Among more scripts than this, only names and first lines tell which is a Kaggle agent."""
# The signs of a script that talks to the arena.
_SPEAKS = re.compile(rb"ARENA_ENDPOINT|\brun\(\w+(, *batch=\w+)?\)")
# A part of a path in quotes, or an imported module.
_NAME_IN_CODE = re.compile(rb"""(?<=["'/])[^"'/\n]++(?=["'/])|(?:(?<=from )|(?<=import ))\w++""")
_TOOLING = re.compile(r"setup|conftest|(run_?)?tests?(_.*)?|.*[_.]test", re.IGNORECASE)
_ADVICE = {
    (".ipynb",): NOTEBOOK,
    (".rar", ".7z", ".gz", ".bz2", ".xz", ".zst"): (
        "is a kind of archive that the arena cannot unpack. Make a zip."
    ),
    (".exe", ".bat", ".cmd", ".ps1"): "runs only on Windows. Submit its source code.",
}


def is_program(head: bytes) -> bool:
    """Whether a file that begins with `head` says for itself that it can be run."""
    is_rust = head.startswith(b"#![")  # As in #![allow(dead_code)], which names no interpreter.
    return head.startswith((b"#!", LINUX_PROGRAM, MACOS_PROGRAM)) and not is_rust


def holds_a_bot(files: Sequence[File]) -> bool:
    """Whether there is a manifest, a script, or compiled code that talks to the arena."""
    sources = [file for file in files if is_compiled_code(file.name)]
    return (
        any(_is_manifest(file) or _is_script(file) for file in files)
        or _uses_the_socket(sources)
        or says_hello(*sources)
    )


def has_renamed_code(files: Sequence[File]) -> bool:
    """Whether a file such as bot.py.txt needs its own name back, since no script is the bot."""
    if any(map(_is_manifest, files)):
        return False
    renamed = [file for file in files if without_added_suffix(file.name) != file.name]
    scripts = [file for file in files if _is_script(file)]
    if renamed and bot_to_build(files):
        return True
    return any(map(_talks_to_the_arena, renamed)) and not any(map(_talks_to_the_arena, scripts))


def bot_to_build(files: Sequence[File]) -> CompiledBot | None:
    """The program to build, if the bot is the files' source code and not a script among them.

    Code beside a script may be only its helper. And a script beside code may only build it, or be
    what an earlier build left. So the bot is whichever of the two talks to the arena.
    """
    sources = [file for file in own_code(files) if is_compiled_code(file.name)]
    if not sources:
        return None
    scripts = [
        file
        for file in files
        if _is_script(file)
        and not (is_compiled_code(file.name) or _is_tooling(file) or _only_builds(file))
        and not (file.head().startswith(MACOS_PROGRAM) and sys.platform != "darwin")
    ]
    if scripts:
        # The script is played if there is a bot.toml, or if the source does not say its hello on
        # standard output. Such a folder may be stored already, and must go on playing as it did.
        has_manifest = any(file.name == MANIFEST for file in files)
        if has_manifest or _uses_the_socket(sources) or not says_hello(*sources):
            return None
        if plainly_has_a_script(own_code(scripts)):
            return None
    return compiled_bot(files)


def plainly_has_a_script(files: Sequence[File]) -> bool:
    """Whether one of the files is a script that is the bot, whatever code lies beside it."""
    return any(
        _is_script(file)
        and not (is_compiled_code(file.name) or _is_tooling(file))
        and _talks_to_the_arena(file)
        # A script of another name that knows the hello may be the author's own referee.
        and (speaks_protocol(file.head()) or _stem(file).lower() in MAIN_NAMES)
        for file in files
    )


def _talks_to_the_arena(script: File) -> bool:
    is_text = suffix_of(script.name) != ".jar" and b"\0" not in script.head()
    return is_text and (speaks_protocol(script.head()) or says_hello(script))


def _uses_the_socket(sources: Sequence[File]) -> bool:
    return any(b"ARENA_ENDPOINT" in file.head() for file in sources)


def _only_builds(script: File) -> bool:
    return _stem(script).lower() in ("build", "compile", "make", "configure", "gradlew", "mvnw")


def bot_folder(files: Sequence[File]) -> str:
    """The folder that is the bot, such as `src` beside a report and tests. "" means the top one."""
    manifests = _shallowest([file for file in files if _is_manifest(file)])
    if manifests and "/" not in manifests[0].name:
        return ""
    if len(manifests) == 1 and not _top_scripts(files):
        return posixpath.dirname(manifests[0].name)
    if compiled := bot_to_build(files):
        return compiled.folder
    folder = posixpath.dirname(main_script(files))
    if not folder:
        return ""
    # A bot that names something outside its folder, such as data/weights.bin, needs all of them.
    inside = [file for file in files if file.name.startswith(f"{folder}/")]
    outside = {file.name for file in files} - {file.name for file in inside}
    parts = {part.encode(errors="replace") for name in outside for part in name.split("/")}
    parts |= {part.removesuffix(b".py") for part in parts}
    for script in filter(_is_script, inside):
        if parts.intersection(_NAME_IN_CODE.findall(script.head())):
            return ""
    return folder


def has_own_script(files: Sequence[File]) -> bool:
    """Whether any of the files is a script that does more than test or install the bot."""
    return any(_is_script(file) and not _is_tooling(file) for file in files)


def runs_in_own_folder(script: File) -> bool:
    """Whether a script below the top folder opens a path such as `../data`, relative to itself."""
    return "/" in script.name and bool(re.search(rb"""["']\.\./""", script.head()))


def main_script(files: Sequence[File]) -> str:
    """The name of the script to run, for a bot whose manifest does not say."""
    scripts = _top_scripts(files)
    if not scripts:
        scripts = [file for file in files if _is_script(file) and "node_modules/" not in file.name]
        scripts = [file for file in scripts if not _is_tooling(file)] or scripts
    named = [file for file in scripts if _stem(file).lower() in MAIN_NAMES]
    speaking = [file for file in scripts if _SPEAKS.search(file.head())]
    speaking_names = {file.name for file in speaking}
    named_and_speaking = [file for file in named if file.name in speaking_names]
    uses_the_sdk = any(speaks_protocol(file.head()) for file in speaking)
    greeting = [] if uses_the_sdk else [file for file in scripts if says_hello(file)]
    for candidates in (scripts, named_and_speaking, named, greeting, speaking):
        if len(candidates) == 1:
            return (_agent_instead_of(candidates[0], scripts, files) or candidates[0]).name
    usual = [file for file in scripts if posixpath.basename(file.name) in USUAL_NAMES]
    agent = min(
        usual, key=lambda file: USUAL_NAMES.index(posixpath.basename(file.name)), default=None
    )
    if (
        agent
        and is_agent(agent, files)
        and not any(speaks_protocol(file.head()) for file in scripts)
    ):
        return (_agent_instead_of(agent, scripts, files) or agent).name
    if agent := _only_agent(scripts, files):
        return agent.name
    if scripts:
        example = show_path((speaking or scripts)[0].name)
        raise BotError(
            f"It is not clear which script to run: {show_some(speaking or scripts)}."
            f' Add a {MANIFEST} that says, such as run = "{example}".'
        )
    for suffixes, advice in _ADVICE.items():
        for file in files:
            if file.name.lower().endswith(suffixes):
                raise BotError(f"{show_path(file.name)} {advice}")
    endings = ", ".join(dict.fromkeys(language.suffixes[0] for language in LANGUAGES))
    raise BotError(
        f"It has no script to run and no code to build among {show_some(files)}: none ends in"
        f" {endings} or starts with #!. For anything else, submit a zip with a {MANIFEST} that"
        " gives `run`, and `build`."
    )


def _agent_instead_of(taken: File, scripts: Sequence[File], files: Sequence[File]) -> File | None:
    """The Kaggle agent beside a script that was taken for the bot, if that cannot be the bot."""
    if len(scripts) == 1 or suffix_of(taken.name) != ".py" or imports_the_protocol(taken, files):
        return None
    agent = _only_agent(scripts, files)
    if agent is None:
        return None
    if is_agent(taken, files):
        return agent if is_tool(taken, scripts) else None
    # A script with a main script's name may start some other program, which is the bot.
    return agent if imports(agent, taken) or _stem(taken).lower() not in MAIN_NAMES else None


def _only_agent(scripts: Sequence[File], files: Sequence[File]) -> File | None:
    """The Kaggle agent among the scripts, if there is plainly one and none talks to the arena."""
    if len(scripts) > _MOST_SCRIPTS_COMPARED:
        return None
    if any(speaks_protocol(script.head()) or says_hello(script) for script in scripts):
        return None
    return agent_among([script for script in scripts if not _is_tooling(script)], files)


def _top_scripts(files: Sequence[File]) -> list[File]:
    """The scripts in the top folder, unless they only test or install a bot further down."""
    scripts = [file for file in files if "/" not in file.name and _is_script(file)]
    if not all(_is_tooling(file) and not _SPEAKS.search(file.head()) for file in scripts):
        return scripts
    further_down = (file for file in files if "/" in file.name and _is_script(file))
    return [] if any(_SPEAKS.search(file.head()) for file in further_down) else scripts


def _is_manifest(file: File) -> bool:
    return posixpath.basename(file.name) == MANIFEST


def _is_script(file: File) -> bool:
    return PurePosixPath(file.name).suffix.lower() in INTERPRETERS or is_program(file.head())


def _is_tooling(file: File) -> bool:
    return bool(_TOOLING.fullmatch(_stem(file)))


def _stem(file: File) -> str:
    return PurePosixPath(file.name).stem


def _shallowest(files: Sequence[File]) -> list[File]:
    depth = min((file.name.count("/") for file in files), default=0)
    return [file for file in files if file.name.count("/") == depth]
