"""Writes a starter bot."""

import shutil
from pathlib import Path

from arena.api.resolve import sample_path
from arena.errors import InputError, suggest

_SUFFIXES = {".py": "python", ".js": "javascript", ".c": "c", ".java": "java"}
_PYTHON = Path(__file__).with_name("starter.py.txt")


def new_bot(path: str | Path, language: str | None = None) -> Path:
    """Write a working bot, and return its path: a script for Python, a folder otherwise.

    The language is python, javascript, c or java. By default it follows the path's extension.
    """
    path = Path(path)
    implied = _SUFFIXES.get(path.suffix.lower())
    language = (language or implied or "python").lower()
    language = _SUFFIXES.get(f".{language}", language)
    if language not in _SUFFIXES.values():
        raise InputError(f"There is no {language} starter. {suggest(language, _SUFFIXES.values())}")
    if implied not in (None, language):
        raise InputError(f"{path} is named for {implied}, but the language is {language}.")
    if implied and language != "python":
        path = path.with_suffix("")
    if path.is_symlink() or (path.exists() and (path.is_file() or any(path.iterdir()))):
        raise InputError(f"{path} already exists. Choose another name.")
    if language != "python":
        shutil.copytree(sample_path(language), path, dirs_exist_ok=True)
        return path
    script = path if implied else path / "bot.py"
    script.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(_PYTHON, script)
    return path
