"""What this machine has for bots: its languages, and the packages of the arena's Python."""

import platform
import re
import subprocess
import threading
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena.bots.languages import LANGUAGES, Language
from arena.bots.unpack.trees import disk_file
from arena.sandbox import installations
from arena.text import decode_text, printable

_VERSION = re.compile(r"\d+\.\d+(?:\.\d+)?")
_SECONDS_TO_ANSWER = 60
_MOST_REQUIREMENTS = 1000
_asking = threading.Lock()


def language_versions() -> dict[str, str]:
    """The version of each language's compiler or interpreter, for those that are installed.

    Each is asked only once, however many threads want to know.
    """
    with _asking:
        versions = {language.name: _version_of(language) for language in LANGUAGES}
    return {name: version for name, version in sorted(versions.items()) if version is not None}


def installed_languages() -> list[str]:
    """The names of the languages that are installed. It starts none of their programs."""
    names = (language.name for language in LANGUAGES if _program_of(language))
    return sorted({"Python", *names})


def _program_of(language: Language) -> Path | None:
    return installations.find_program(language.program)


@cache
def _version_of(language: Language) -> str | None:
    if language.name == "Python":
        return platform.python_version()
    if not (program := _program_of(language)):
        return None
    try:
        answer = subprocess.run(
            [program, language.version_flag],
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_SECONDS_TO_ANSWER,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    version = _VERSION.search(answer.stdout.decode(errors="replace"))
    return f"{language.program} {version[0]}" if version else language.program


def python_packages(*folders: Path) -> dict[str, str]:
    """The version of each package that a Python bot can import, with any in `folders`, by name."""
    paths = [str(folder) for folder in (*installations.libraries(), *folders)]
    packages = {
        str(canonicalize_name(name)): package.version
        for package in distributions(path=paths)
        if (name := package.metadata["Name"])
    }
    return dict(sorted(packages.items()))


def unmet_requirements(folder: Path) -> list[str]:
    """Each line of the bot's requirements.txt that this machine does not meet, as a phrase."""
    file = folder / "requirements.txt"
    if not file.is_file():
        return []
    packages = python_packages(folder)
    unmet = []
    for line in decode_text(disk_file(file, file.name).head()).splitlines()[:_MOST_REQUIREMENTS]:
        try:
            requirement = Requirement(line.partition("#")[0].strip())
        except InvalidRequirement:  # A blank line, one of pip's options, or a path.
            continue
        if requirement.marker and not requirement.marker.evaluate():
            continue
        version = packages.get(canonicalize_name(requirement.name))
        wanted = printable(f"{requirement.name}{requirement.specifier}")[:100]
        if version is None:
            unmet.append(wanted)
        elif not requirement.specifier.contains(version, prereleases=True):
            unmet.append(f"{wanted} (it has {version})")
    return unmet
