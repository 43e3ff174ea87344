"""Writes the same files as a folder, a zip or a tar."""

import io
import stat
import tarfile
import zipfile
from typing import NamedTuple


class Link(NamedTuple):
    target: str


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def folder_of(path, files):
    path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            (path / name).symlink_to(content.target)
        else:
            (path / name).write_bytes(as_bytes(content))
    return path


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            if isinstance(content, Link):
                archive.writestr(link(name), content.target)
            else:
                archive.writestr(name, content)
    return stream.getvalue()


def tarred(files, compression="gz", form=tarfile.PAX_FORMAT):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=f"w:{compression}", format=form) as archive:
        for name, content in files.items():
            header = tarfile.TarInfo(name)
            if isinstance(content, Link):
                header.type, header.linkname = tarfile.SYMTYPE, content.target
                archive.addfile(header)
            else:
                header.size = len(as_bytes(content))
                archive.addfile(header, io.BytesIO(as_bytes(content)))
    return stream.getvalue()


def zip_of(path, files):
    path.write_bytes(zipped(files))
    return path


def tar_of(path, files):
    path.write_bytes(tarred(files))
    return path


def pack(folder, form, files):
    """`form` is one of FORMS."""
    writer = {"": folder_of, ".zip": zip_of, ".tar.gz": tar_of}[form]
    folder.mkdir(parents=True, exist_ok=True)
    return writer(folder / f"packed{form}", files)


FORMS = ("", ".zip", ".tar.gz")
