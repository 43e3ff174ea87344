"""Works out which script starts a bot."""

import posixpath
import re
from collections.abc import Sequence

from arena.bots.languages import LANGUAGES, suffix_of
from arena.bots.unpack.compiled import says_hello
from arena.bots.unpack.file_kinds import MAIN_NAMES, MANIFEST, is_script, is_tooling, stem_of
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
from arena.bots.unpack.true_names import NOTEBOOK
from arena.errors import BotError

_MOST_SCRIPTS_COMPARED = 100
"""Among more scripts than this, only names and first lines tell which is a Kaggle agent."""
# The signs of a script that talks to the arena.
_SPEAKS = re.compile(rb"ARENA_ENDPOINT|\brun\(\w+(, *batch=\w+)?\)")
_ADVICE = {
    (".ipynb",): NOTEBOOK,
    (".rar", ".7z", ".gz", ".bz2", ".xz", ".zst"): (
        "is a kind of archive that the arena cannot unpack. Make a zip."
    ),
    (".exe", ".bat", ".cmd", ".ps1"): "runs only on Windows. Submit its source code.",
}


def main_script(files: Sequence[File]) -> str:
    """The name of the script to run, for a bot whose manifest does not say."""
    scripts = top_scripts(files)
    if not scripts:
        scripts = [file for file in files if is_script(file) and "node_modules/" not in file.name]
        scripts = [file for file in scripts if not is_tooling(file)] or scripts
    named = [file for file in scripts if stem_of(file).lower() in MAIN_NAMES]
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


def top_scripts(files: Sequence[File]) -> list[File]:
    """The scripts in the top folder, unless they only test or install a bot further down."""
    scripts = [file for file in files if "/" not in file.name and is_script(file)]
    if not all(is_tooling(file) and not _SPEAKS.search(file.head()) for file in scripts):
        return scripts
    further_down = (file for file in files if "/" in file.name and is_script(file))
    return [] if any(_SPEAKS.search(file.head()) for file in further_down) else scripts


def has_own_script(files: Sequence[File]) -> bool:
    """Whether any of the files is a script that does more than test or install the bot."""
    return any(is_script(file) and not is_tooling(file) for file in files)


def runs_in_own_folder(script: File) -> bool:
    """Whether a script below the top folder opens a path such as `../data`, relative to itself."""
    return "/" in script.name and bool(re.search(rb"""["']\.\./""", script.head()))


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
    return agent if imports(agent, taken) or stem_of(taken).lower() not in MAIN_NAMES else None


def _only_agent(scripts: Sequence[File], files: Sequence[File]) -> File | None:
    """The Kaggle agent among the scripts, if there is plainly one and none talks to the arena."""
    if len(scripts) > _MOST_SCRIPTS_COMPARED:
        return None
    if any(speaks_protocol(script.head()) or says_hello(script) for script in scripts):
        return None
    return agent_among([script for script in scripts if not is_tooling(script)], files)
