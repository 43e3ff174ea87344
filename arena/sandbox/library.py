"""The folder from which bots import this project's packages, installed or not."""

import marshal
from contextlib import suppress
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER, source_hash
from pathlib import Path
from sys import implementation

from arena.sandbox import installations, janitor

_COMPILED = {
    "protocol": ("__init__", "client", "codec", "sdk", "kaggle*"),
    "sample_bots": ("__init__", "steady"),
    "arena": ("__init__", "errors"),
    "arena/games": ("__init__", "base", "chance", "options"),
    "arena/games/racehorse": ("*",),
}
"""By package: the modules that bots import at every leg, which are compiled for them.

Bots cannot save bytecode themselves, and an installation may have none.
"""
_CHECK_THE_SOURCE_HASH = (0b11).to_bytes(4, "little")  # The flags of PEP 552.


@cache
def library() -> Path:
    """Make the folder at the first call, and return its path.

    It holds links to the sources, and bytecode that Python uses only while it matches them.
    """
    folder = janitor.folder() / "library"
    _make_folder(folder)
    for package in installations.packages():
        _mirror(package, folder / package.name, package.name)
    return folder


def _bytecode_path(source: Path) -> Path:
    return source.parent / "__pycache__" / f"{source.stem}.{implementation.cache_tag}.pyc"


def _mirror(source: Path, mirror: Path, name: str) -> None:
    """Make `mirror` a link to `source`, or a folder of links if it must hold bytecode too."""
    if name not in _COMPILED:
        mirror.symlink_to(source)
        return
    _make_folder(mirror)
    _make_folder(mirror / "__pycache__")
    for entry in source.iterdir():
        if entry.name != "__pycache__":
            _mirror(entry, mirror / entry.name, f"{name}/{entry.name}")
    for stem in _COMPILED[name]:
        for file in source.glob(f"{stem}.py"):
            with suppress(SyntaxError):  # A bot that imports it will report that.
                _compile(file, _bytecode_path(mirror / file.name))


def _compile(source: Path, target: Path) -> None:
    header = MAGIC_NUMBER + _CHECK_THE_SOURCE_HASH + source_hash(source.read_bytes())
    code = SourceFileLoader(source.stem, str(source)).get_code(source.stem)
    target.write_bytes(header + marshal.dumps(code))
    target.chmod(0o644)


def _make_folder(folder: Path) -> None:
    folder.mkdir()
    folder.chmod(0o755)  # Whatever the umask, since a bot may run as another user.
