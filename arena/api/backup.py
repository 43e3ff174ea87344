"""Writes a zip that unpacks to a whole league, even while that league is being played or served."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.bots.unpack.files import walk
from arena.bots.unpack.trees import FolderTree
from arena.errors import BotError, InputError
from arena.games.programs.game_toml import is_game_folder
from arena.settings.settings import FILENAME, read_settings
from arena.store.database import Database
from arena.store.uploads import Uploads

_DATABASE = "league.db"
_BOTS = "bots"
_UPLOADS = "uploads"


def write_backup(folder: LeagueFolder, target: Path) -> Path:
    """Write the backup, and return its path. The file appears whole or not at all."""
    target = target.expanduser().absolute()
    with folder.database() as database:
        _check_target(folder, target)
        # The work is done beside the target, since the disk for temporary files may be small.
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as temporary:
            draft = Path(temporary, "backup.zip")
            with zipfile.ZipFile(
                draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
            ) as archive:
                _Backup(folder, archive, Path(temporary)).add_league(database)
            draft.chmod(0o600)  # It holds the secret seeds.
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            draft.replace(target)
    return target


def _check_target(folder: LeagueFolder, target: Path) -> None:
    """Raise InputError unless the backup may be written there. It may replace an earlier one."""
    if os.path.isdir(target):  # noqa: PTH112 (it is false, not an error, for a name too long)
        raise InputError(f"{target} is a folder. Name a file, such as {target / 'league.zip'}")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}.")
    if target.resolve().is_relative_to(folder.data):
        raise InputError(f"{folder.data} is the arena's own. Put the backup somewhere else.")
    if target.exists() and not _is_backup(folder, target):
        raise InputError(f"{target} exists, and is not a backup. Choose another name.")


def _is_backup(folder: LeagueFolder, file: Path) -> bool:
    if not file.is_file():
        return False
    if not file.stat().st_size:  # Such as one from `mktemp`.
        return True
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        return f"{folder.data.name}/{_DATABASE}" in archive.namelist()
    return False


class _Backup:
    """Adds a league's files to a zip, each under its path within the league."""

    def __init__(self, folder: LeagueFolder, archive: zipfile.ZipFile, temporary: Path) -> None:
        self._folder = folder
        self._archive = archive
        self._temporary = temporary

    def add_league(self, database: Database) -> None:
        """Add the database as it is at one moment, and all the files that it then refers to.

        A bot's copy is made before the database names it, and never changes. So the copies can be
        taken afterwards.
        """
        data = self._folder.data
        self._archive.mkdir(data.name, mode=0o700)
        while not self._add_database_and_uploads(database):
            pass
        for path in sorted(data.iterdir()):
            if path.name == ".gitignore" or (path.is_dir() and path.name != _UPLOADS):
                self._add_tree(path)
        for file in self._settings_files():
            self._add(file, file)

    def _add_database_and_uploads(self, database: Database) -> bool:
        """Add the database, and the files of the uploads that wait in it.

        Returns False, with nothing added, if an upload was settled before its file was copied.
        """
        uploads = self._folder.data / _UPLOADS
        with database.transaction(write=False):
            waiting = {upload.file for upload in Uploads(database).waiting() if upload.file}
            lost = {name for name in waiting if not _copy(uploads / name, self._temporary / name)}
            database.copy_to(self._temporary / _DATABASE)
        # A file that is missing while its upload still waits is missing from the league too.
        if lost - {upload.file for upload in Uploads(database).waiting()}:
            return False
        self._add_copy_of_database(self._folder.data / _DATABASE)
        for name in sorted(waiting - lost):
            self._add(self._temporary / name, uploads / name)
        return True

    def _add_copy_of_database(self, original: Path) -> None:
        """Add the copy that was just made of that database, once it is known to be sound."""
        copy = self._temporary / _DATABASE
        with closing(Database(copy)) as database:
            database.check()
        self._add(copy, original)

    def _add_tree(self, path: Path) -> None:
        """Add one of the arena's own files or folders. A private test is a small league."""
        with suppress(FileNotFoundError):  # A test that is cleared away meanwhile.
            if path.name == _BOTS:
                for copy in sorted(path.iterdir()):
                    # A copy is named by its digest alone. Builds are left out, to be made again.
                    if copy.name.isalnum():
                        self._add_files(copy)
            elif path.name == _DATABASE:
                with closing(Database(path)) as database:
                    database.copy_to(self._temporary / _DATABASE)
                self._add_copy_of_database(path)
            elif path.name.startswith((_DATABASE, "draft-")) or path.suffix == ".lock":
                return
            elif path.is_dir():
                for inner in sorted(path.iterdir()):
                    self._add_tree(inner)
            else:
                self._add(path, path)

    def _add_files(self, folder: Path) -> None:
        for file in sorted(folder.rglob("*")):
            if file.is_file():
                self._add(file, file)

    def _settings_files(self) -> Iterator[Path]:
        """The league's arena.toml, and the game that it names, if that is kept in the league."""
        league = self._folder.path
        if (league / FILENAME).is_file():
            yield league / FILENAME
            with suppress(InputError, BotError):  # A slip in the file must not prevent a backup.
                game = Path(read_settings(league, {}).game)
                if game.is_relative_to(league) and game.is_file():
                    yield game
                elif game.is_relative_to(league) and is_game_folder(game):
                    files = (game / file.name for file in walk(FolderTree(game), ""))
                    yield from (file for file in files if file != league / FILENAME)

    def _add(self, content: Path, path_in_league: Path) -> None:
        self._archive.write(content, path_in_league.relative_to(self._folder.path))


def _copy(source: Path, target: Path) -> bool:
    """Copy a file. Returns False if it is not there."""
    try:
        shutil.copyfile(source, target)
    except FileNotFoundError:
        return False
    return True
