"""Reads zip and tar archives from strangers, within a bound on time, memory and disk."""

import bz2
import gzip
import io
import lzma
import re
import stat
import tarfile
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import PurePath
from typing import IO, Any, NamedTuple

from arena.errors import BotError
from arena.units import MB, show_size

# Canvas renames a second bot.tar.gz to bot.tar-1.gz.
_SUFFIX = re.compile(r"\.(zip|tar|tar(-\d+)?\.(gz|bz2|xz)|tgz|tbz2?|txz)\Z", re.IGNORECASE)
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# What Python's readers raise for a damaged archive.
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    NotImplementedError,
    OverflowError,
    MemoryError,
    ValueError,
    OSError,
)
_CHUNK = MB
_LONGEST_LINK = 4096
_ZIP_HAS_PASSWORD = 0x1
_ZIP_NAME_IS_UTF8 = 0x800
_TAR_BLOCK = 512
_LISTED_BYTES_PER_MEMBER = 128
# A "note" is a tar header that describes the next member, for instance by giving its long name.
_TAR_NAMES = {tarfile.GNUTYPE_LONGNAME: b"path", tarfile.GNUTYPE_LONGLINK: b"linkpath"}
_TAR_NOTES = {*_TAR_NAMES, tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.SOLARIS_XHDTYPE}
_PAX_RECORD = re.compile(rb"^\d{1,9} (path|linkpath|GNU\.sparse)[\w.]{0,20}=(.*)$", re.MULTILINE)


class Member(NamedTuple):
    """A file (it has `chunks`), a link (it has `link`) or a folder in an archive."""

    name: str
    size: int = 0
    chunks: Callable[[], Iterator[bytes]] | None = None
    link: str | None = None


class Budget:
    """What reading one archive, with those inside it, may cost."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        # A tar has to be unpacked whole, with the files that the copy then leaves out.
        self._disk = 2 * most_bytes
        self.list_bytes = max(16 * MB, most_bytes // 64)
        """The most that an archive's list of files may take, since it is held in memory."""
        # In CPU time: ten seconds, and one more for each 25 MB.
        self._deadline = time.thread_time() + 10 + most_bytes / (25 * MB)

    def unpack(self, size: int) -> None:
        """Count `size` more bytes on disk. Raises BotError if that is too many."""
        self._disk -= size
        if self._disk < 0:
            raise BotError(
                f"It is too large: unpacked, it may hold {show_size(self.most_bytes)}."
                " Leave out what the bot does not need."
            )

    def check_time(self) -> None:
        if time.thread_time() > self._deadline:
            raise BotError("It takes too long to unpack. Make a plain zip.")


def is_archive(name: str) -> bool:
    return bool(_SUFFIX.search(name))


def archive_stem(name: str) -> str:
    """A file's name without its extension, which for an archive may be `.tar.gz`."""
    return _SUFFIX.sub("", name) if is_archive(name) else PurePath(name).stem


def read_archive(stream: IO[bytes], budget: Budget, stack: ExitStack) -> list[Member]:
    """The archive's members, whose contents can be read until `stack` is closed."""
    head = stream.read(_TAR_BLOCK)
    stream.seek(0)
    bounded = _BoundedReader(stream, budget)
    opener = next(
        (decompress for mark, decompress in _COMPRESSIONS.items() if head.startswith(mark)), None
    )
    is_plain_tar = head[257:262] == b"ustar" and not head.startswith(b"PK\3\4")
    if not opener and not is_plain_tar:
        try:
            archive = stack.enter_context(zipfile.ZipFile(bounded))
            return [_zip_member(archive, entry) for entry in archive.infolist()]
        except _DAMAGE as error:
            raise _damaged("zip", error) from None
    unpacked = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    tar = stream if is_plain_tar or not opener else opener(io.BufferedReader(bounded))
    return list(_tar_members(partial(_read_exactly, tar, budget), unpacked, budget))


class _BoundedReader(io.RawIOBase):
    """A file that holds Python's readers to the budget, since they have no bounds of their own."""

    def __init__(self, stream: IO[bytes], budget: Budget) -> None:
        self._stream, self._budget = stream, budget

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        self._budget.check_time()
        if size > self._budget.list_bytes:  # Only a zip's list of files is read in one piece.
            raise _too_many()
        return self._stream.read(size)

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _damaged(kind: str, cause: object) -> BotError:
    return BotError(f"The {kind} cannot be read ({str(cause)[:200]}). Make it again.")


def _too_many() -> BotError:
    return BotError("It is too large: it lists too many files. Leave out those it does not need.")


def _zip_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Member:
    name = entry.filename
    if not entry.flag_bits & _ZIP_NAME_IS_UTF8:
        # Linux and macOS write UTF-8 names without the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = name.replace("\\", "/")
    chunks = partial(_zip_chunks, archive, entry)
    if name.endswith("/"):
        return Member(name)
    if stat.S_ISLNK(entry.external_attr >> 16) and entry.file_size <= _LONGEST_LINK:
        with suppress(BotError):  # It is raised again if the member is needed.
            return Member(name, link=_name(b"".join(chunks())))
    return Member(name, entry.file_size, chunks)


def _zip_chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    # Python cannot bound the memory that the other methods of compression take.
    if entry.flag_bits & _ZIP_HAS_PASSWORD or entry.compress_type > zipfile.ZIP_DEFLATED:
        raise BotError("The zip has a password or unusual compression. Make a plain one.")
    try:
        with archive.open(entry) as stream:  # It stops at the stated size, should that be a lie.
            while chunk := stream.read(min(_CHUNK, entry.file_size + 1)):
                yield chunk
    except _DAMAGE as error:
        raise _damaged("zip", error) from None


def _tar_members(
    read: Callable[[int], bytes], unpacked: IO[bytes], budget: Budget
) -> Iterator[Member]:
    """The members of a tar, whose contents are copied to `unpacked` on the way.

    Only single headers go to `tarfile`: on a crafted archive its own reader can run for ever.
    """
    notes: dict[bytes, bytes] = {}
    listed = 0
    while any(block := read(_TAR_BLOCK)):
        try:
            header = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
        except _DAMAGE as error:
            raise _damaged("archive", error) from None
        if header.size < 0:
            raise _damaged("archive", "a file has a negative size")
        padding = -header.size % _TAR_BLOCK
        listed += _LISTED_BYTES_PER_MEMBER + (header.size if header.type in _TAR_NOTES else 0)
        if listed > budget.list_bytes:
            raise _too_many()
        if header.type in _TAR_NOTES:
            note = read(header.size + padding)[: header.size]
            if header.type in _TAR_NAMES:
                notes[_TAR_NAMES[header.type]] = note.partition(b"\0")[0]
            elif header.type != tarfile.XGLTYPE:
                notes.update(_PAX_RECORD.findall(note))
            continue
        if header.type == tarfile.GNUTYPE_SPARSE or b"GNU.sparse" in notes:
            raise BotError("The archive holds a sparse file. Make a plain zip.")
        name = _name(notes.get(b"path") or header.name.encode(errors="surrogateescape"))
        link = _name(notes.get(b"linkpath") or header.linkname.encode(errors="surrogateescape"))
        notes = {}
        if header.isreg():
            budget.unpack(header.size)
            start = unpacked.tell()
            for offset in range(0, header.size, _CHUNK):
                unpacked.write(read(min(_CHUNK, header.size - offset)))
            read(padding)
            yield Member(name, header.size, partial(_chunks_at, unpacked, start, header.size))
        elif header.issym():
            yield Member(name, link=link)
        elif header.islnk():  # Its target is given from the top of the archive.
            depth = len(PurePath(name).parts) - 1
            yield Member(name, link=link if link.startswith("/") else "../" * depth + link)
        elif header.isdir():
            yield Member(name)


def _read_exactly(stream: IO[bytes], budget: Budget, size: int) -> bytes:
    budget.check_time()
    try:
        data = stream.read(size)
    except _DAMAGE as error:
        raise _damaged("archive", error) from None
    if len(data) < size:
        raise _damaged("archive", "it ends too soon")
    return data


def _chunks_at(stream: IO[bytes], start: int, size: int) -> Iterator[bytes]:
    for offset in range(0, size, _CHUNK):
        stream.seek(start + offset)
        yield stream.read(min(_CHUNK, size - offset))


def _name(raw: bytes) -> str:
    """A member's name as text. Names are part of a bot's digest, so this rule must not change."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace")
