"""Packs a bot's files to travel between an author and the server."""

import io
import zipfile
from collections.abc import Iterable

from arena.bots.unpack.main_script import is_program


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files:
            member = zipfile.ZipInfo(name.encode(errors="replace").decode())
            member.external_attr = (0o100755 if is_program(content) else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
