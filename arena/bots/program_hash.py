"""Tells whether two copies are the same program, although their digests may differ."""

from hashlib import sha256
from pathlib import Path, PurePath

from arena.bots.hashing import content_hash, list_folder
from arena.bots.manifest import Transport, read_manifest
from arena.bots.unpack.file_kinds import MANIFEST


def program_hash(folder: Path) -> str:
    """The hash of all that decides how the bot in `folder` plays, apart from its parameters.

    That is every file, data included, and how it is built and run. The name of the main script is
    left out, and so is the wording of bot.toml.
    """
    manifest = read_manifest(folder)
    *start, last_word = manifest.run
    listing = [(name, status) for name, status in list_folder(folder) if name != MANIFEST]
    main_script = b""
    for name, status in listing:
        if last_word in (name, f"./{name}"):
            path = PurePath(name)
            main_script = (folder / name).read_bytes()
            last_word = str(path.with_name(f"*{path.suffix}"))
            listing.remove((name, status))
            break
    commands = (start, last_word, manifest.build, manifest.transport is Transport.STDIO)
    hasher = sha256(ascii((commands, content_hash(folder, listing))).encode())
    hasher.update(main_script)
    return hasher.hexdigest()
