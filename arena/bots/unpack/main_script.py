"""Works out where among its files a bot is, and which script starts it."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from arena.bots.unpack.kaggle_agent import is_agent, speaks_protocol
from arena.bots.unpack.trees import File, show_path
from arena.errors import BotError

MANIFEST = "bot.toml"
INTERPRETERS = {
    ".py": "python",
    ".js": "node",
    ".mjs": "node",
    ".cjs": "node",
    ".sh": "bash",
    ".rb": "ruby",
    ".pl": "perl",
    ".lua": "lua",
    ".php": "php",
    ".r": "Rscript",
    ".jl": "julia",
    ".java": "java",
    ".jar": "java -jar",
}
MAIN_NAMES = ("bot", "main", "__main__", "index")
# The bytes that a compiled program begins with.
LINUX_PROGRAM = b"\x7fELF"
MACOS_PROGRAM = b"\xcf\xfa\xed\xfe"

_KAGGLE_NAMES = ("main.py", "submission.py", "agent.py")
_MOST_NAMES_SHOWN = 8
# The signs of a script that talks to the arena.
_SPEAKS = re.compile(rb"ARENA_ENDPOINT|\brun\(\w+(, *batch=\w+)?\)")
# A part of a path in quotes, or an imported module.
_NAME_IN_CODE = re.compile(rb"""(?<=["'/])[^"'/\n]++(?=["'/])|(?:(?<=from )|(?<=import ))\w++""")
_TOOLING = re.compile(r"setup|conftest|(run_?)?tests?(_.*)?|.*[_.]test", re.IGNORECASE)
_ADVICE = {
    (".ipynb",): (
        "is a notebook, which cannot be run as a bot. Export it as a Python script"
        " (jupyter nbconvert --to script), and submit that."
    ),
    (".rar", ".7z", ".gz", ".bz2", ".xz", ".zst"): (
        "is a kind of archive that the arena cannot unpack. Make a zip."
    ),
    (".exe", ".bat", ".cmd", ".ps1"): (
        f"runs only on Windows. Submit the source, with a {MANIFEST} that gives `build` and `run`."
    ),
}


def is_program(head: bytes) -> bool:
    """Whether a file that begins with `head` says for itself that it can be run."""
    return head.startswith((b"#!", LINUX_PROGRAM, MACOS_PROGRAM))


def holds_a_bot(files: Sequence[File]) -> bool:
    """Whether there is a manifest or a script among the files."""
    return any(posixpath.basename(file.name) == MANIFEST or _is_script(file) for file in files)


def bot_folder(files: Sequence[File]) -> str:
    """The folder that is the bot, such as `src` beside a report and tests. "" means the top one."""
    manifests = _shallowest([file for file in files if posixpath.basename(file.name) == MANIFEST])
    if manifests and "/" not in manifests[0].name:
        return ""
    if len(manifests) == 1 and not _top_scripts(files):
        return posixpath.dirname(manifests[0].name)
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
    for candidates in (scripts, named_and_speaking, named, speaking):
        if len(candidates) == 1:
            return candidates[0].name
    usual = [file for file in scripts if posixpath.basename(file.name) in _KAGGLE_NAMES]
    agent = min(
        usual, key=lambda file: _KAGGLE_NAMES.index(posixpath.basename(file.name)), default=None
    )
    if (
        agent
        and is_agent(agent, files)
        and not any(speaks_protocol(file.head()) for file in scripts)
    ):
        return agent.name
    if scripts:
        raise BotError(
            f"It is not clear which script to run: {_some(speaking or scripts)}. Add a {MANIFEST}"
            f' that says, such as run = "{show_path((speaking or scripts)[0].name)}".'
        )
    for suffixes, advice in _ADVICE.items():
        for file in files:
            if file.name.lower().endswith(suffixes):
                raise BotError(f"{show_path(file.name)} {advice}")
    raise BotError(
        f"It has no script to run among {_some(files)}: none ends in {', '.join(INTERPRETERS)}"
        f" or starts with #!. For anything else, submit a zip with a {MANIFEST} that gives"
        " `run`, and `build`."
    )


def _top_scripts(files: Sequence[File]) -> list[File]:
    """The scripts in the top folder, unless they only test or install a bot further down."""
    scripts = [file for file in files if "/" not in file.name and _is_script(file)]
    if not all(_is_tooling(file) and not _SPEAKS.search(file.head()) for file in scripts):
        return scripts
    further_down = (file for file in files if "/" in file.name and _is_script(file))
    return [] if any(_SPEAKS.search(file.head()) for file in further_down) else scripts


def _is_script(file: File) -> bool:
    return PurePosixPath(file.name).suffix.lower() in INTERPRETERS or is_program(file.head())


def _is_tooling(file: File) -> bool:
    return bool(_TOOLING.fullmatch(_stem(file)))


def _stem(file: File) -> str:
    return PurePosixPath(file.name).stem


def _shallowest(files: Sequence[File]) -> list[File]:
    depth = min((file.name.count("/") for file in files), default=0)
    return [file for file in files if file.name.count("/") == depth]


def _some(files: Sequence[File]) -> str:
    """The names of the first few files, for a message."""
    names = [show_path(file.name) for file in files[:_MOST_NAMES_SHOWN]]
    if len(files) > _MOST_NAMES_SHOWN:
        names.append("...")
    return ", ".join(names)
