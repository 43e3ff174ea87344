"""Decides whether a bot is source code to build, or a script to run."""

import sys
from collections.abc import Sequence

from arena.bots.languages import is_compiled_code, suffix_of
from arena.bots.unpack.compiled import CompiledBot, compiled_bot, own_code, says_hello
from arena.bots.unpack.file_kinds import (
    MACOS_PROGRAM,
    MAIN_NAMES,
    MANIFEST,
    is_manifest,
    is_script,
    is_tooling,
    only_builds,
    stem_of,
)
from arena.bots.unpack.kaggle_agent import speaks_protocol
from arena.bots.unpack.trees import File
from arena.bots.unpack.true_names import without_added_suffix


def holds_a_bot(files: Sequence[File]) -> bool:
    """Whether there is a manifest, a script, or compiled code that talks to the arena."""
    sources = [file for file in files if is_compiled_code(file.name)]
    return (
        any(is_manifest(file) or is_script(file) for file in files)
        or _uses_the_socket(sources)
        or says_hello(*sources)
    )


def has_renamed_code(files: Sequence[File]) -> bool:
    """Whether a file such as bot.py.txt needs its own name back, since no script is the bot."""
    if any(map(is_manifest, files)):
        return False
    renamed = [file for file in files if without_added_suffix(file.name) != file.name]
    scripts = [file for file in files if is_script(file)]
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
        if is_script(file)
        and not (is_compiled_code(file.name) or is_tooling(file) or only_builds(file))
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
        is_script(file)
        and not (is_compiled_code(file.name) or is_tooling(file))
        and _talks_to_the_arena(file)
        # A script of another name that knows the hello may be the author's own referee.
        and (speaks_protocol(file.head()) or stem_of(file).lower() in MAIN_NAMES)
        for file in files
    )


def _talks_to_the_arena(script: File) -> bool:
    is_text = suffix_of(script.name) != ".jar" and b"\0" not in script.head()
    return is_text and (speaks_protocol(script.head()) or says_hello(script))


def _uses_the_socket(sources: Sequence[File]) -> bool:
    return any(b"ARENA_ENDPOINT" in file.head() for file in sources)
