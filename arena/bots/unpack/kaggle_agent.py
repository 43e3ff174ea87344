"""Tells a Kaggle agent from a bot that speaks the protocol itself."""

import codecs
import posixpath
import re
from collections.abc import Iterable, Sequence

from arena.bots.unpack.compiled import says_hello
from arena.bots.unpack.trees import File

ADAPTER = ("python", "-P", "-m", "protocol.kaggle")
"""The command that runs an agent, whose script comes next."""
USUAL_NAMES = ("main.py", "submission.py", "agent.py")
"""What an agent's file is usually called, likeliest first."""

_SPEAKS = re.compile(
    rb"ARENA_ENDPOINT|(?:^|;)[ \t]*+(?:from|import) [\w, ]*?\b(?:protocol|zmq|sample_bots)\b",
    re.MULTILINE,
)
_IMPORT = re.compile(rb"^[ \t]*+(?:from|import) [^\n]{1,300}", re.MULTILINE)
_NAMES_AN_AGENT = re.compile(
    rb"^def \w*?agent\w*+\(|^[ \t]*+def \w++\(\s*+(?:self, *+)?_?obs|^\w*?agent *+="
    rb"|^from \S++ import [^\n]{0,200}agent|^(?:from|import) kaggle_environments",
    re.MULTILINE | re.IGNORECASE,
)
_DEFINES_AN_AGENT = re.compile(
    rb"^def \w*?agent\w*+\(|^def \w++\(\s*+_?obs|^\w*?agent *+=", re.MULTILINE | re.IGNORECASE
)
_IMPORTS_AN_AGENT = re.compile(rb"^from \S++ import [^\n]{0,200}agent", re.MULTILINE)
_PLAYS_GAMES = re.compile(rb"\.(?:run|train|play)\(|\bevaluate\(\s*+[\"']")
_STATEMENT = re.compile(rb"^(?!if __name__)[A-Za-z_][^\n]{0,200}", re.MULTILINE)
_DEFINES = re.compile(rb"def |\w++ *+= *+lambda\b")


def speaks_protocol(text: bytes) -> bool:
    """Whether the code imports the SDK or ZeroMQ, or reads the arena's endpoint."""
    return bool(_SPEAKS.search(text))


def is_agent(script: File, files: Iterable[File]) -> bool:
    """Whether `script` has the form of an agent, and nothing that it imports reaches the arena.

    It goes by the text, since a bot's code may run only in the sandbox.
    """
    if not script.name.lower().endswith(".py"):
        return False
    text = _text(script)
    if speaks_protocol(text) or not (_NAMES_AN_AGENT.search(text) or _ends_with_a_function(text)):
        return False
    return not (says_hello(script) or imports_the_protocol(script, files))


def agent_among(scripts: Sequence[File], files: Sequence[File]) -> File | None:
    """The one script that is the agent, and neither a helper of it nor a way to try it out."""
    agents = [script for script in scripts if is_agent(script, files)]
    agents = [script for script in agents if not is_tool(script, scripts)]
    for name in USUAL_NAMES:
        named = [script for script in agents if posixpath.basename(script.name) == name]
        if named:
            return named[0] if len(named) == 1 else None
    agents = [script for script in agents if not any(imports(other, script) for other in agents)]
    agents = [script for script in agents if _DEFINES_AN_AGENT.search(_text(script))] or agents
    return agents[0] if len(agents) == 1 else None


def is_tool(script: File, scripts: Sequence[File]) -> bool:
    """Whether a script that may look like an agent only helps one, or plays games with one."""
    text = _text(script)
    name = posixpath.basename(script.name)
    plays_games = b"kaggle_environments" in text and bool(_PLAYS_GAMES.search(text))
    if plays_games and name not in USUAL_NAMES:
        # One that defines an agent may define only a sparring partner for the real one.
        has_submission = any(posixpath.basename(other.name) == "submission.py" for other in scripts)
        tries_another = (has_submission and b"submission" in text) or any(
            imports(script, other) and _DEFINES_AN_AGENT.search(_text(other)) for other in scripts
        )
        is_named_as_the_bot = name == "bot.py"
        defines_one = _DEFINES_AN_AGENT.search(text)
        return not defines_one or (tries_another and not is_named_as_the_bot)
    if _DEFINES_AN_AGENT.search(text) or _IMPORTS_AN_AGENT.search(text):
        return False
    if any(imports(other, script) for other in scripts) and name not in USUAL_NAMES[:2]:
        return True
    return plays_games and not _ends_with_a_function(text)


def imports(script: File, module: File) -> bool:
    """Whether one of the script's imports names that other file."""
    stem = posixpath.basename(module.name).removesuffix(".py").encode(errors="replace")
    lines = b" ".join(_IMPORT.findall(script.head()))
    return script.name != module.name and stem in re.findall(rb"\w+", lines)


def imports_the_protocol(script: File, files: Iterable[File]) -> bool:
    """Whether a Python script `speaks_protocol`, or imports one of the files that does."""
    if speaks_protocol(_text(script)):
        return True
    # Follow its imports. A file counts as imported if an import names any part of its path.
    by_word: dict[str, list[File]] = {}
    for file in files:
        if file.name.endswith(".py"):
            for word in file.name.removesuffix(".py").split("/"):
                by_word.setdefault(word, []).append(file)
    waiting = [script]
    seen = {script.name}
    while waiting:
        if speaks_protocol(text := _text(waiting.pop())):
            return True
        imports = b" ".join(_IMPORT.findall(text)).decode(errors="replace")
        for word in re.findall(r"\w+", imports):
            imported = [file for file in by_word.pop(word, ()) if file.name not in seen]
            seen.update(file.name for file in imported)
            waiting += imported
    return False


def _text(script: File) -> bytes:
    """The whole script, not just its head: an agent often stands below megabytes of weights."""
    return script.read().removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n")


def _ends_with_a_function(text: bytes) -> bool:
    last = b""
    for statement in _STATEMENT.finditer(text):
        last = statement[0]
    return bool(_DEFINES.match(last))
