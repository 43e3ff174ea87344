"""Packs a bot's files to travel between an author and the server."""

import io
import stat
import zipfile
from collections.abc import Iterable

from arena.bots.unpack.file_kinds import is_program


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """A zip of these names and contents, in which programs keep the right to be run."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files:
            member = zipfile.ZipInfo(name.encode(errors="replace").decode())
            mode = stat.S_IFREG | (0o755 if is_program(content) else 0o644)
            member.external_attr = mode << 16  # A zip keeps a Unix mode in the upper 16 bits.
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
