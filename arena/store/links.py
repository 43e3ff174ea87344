"""The personal links by which authors sign in. Only a hash of each one's secret is kept."""

import secrets
from hashlib import sha256

from arena.store.database import Database

_SECRET_BYTES = 24


class Links:
    """Makes, ends and looks up the authors' links. An author may have several."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, author: int) -> str:
        """Make a link for the author, and return its secret, which cannot be read again."""
        secret = secrets.token_hex(_SECRET_BYTES)
        self._database.insert("links", author=author, hash=_hash(secret))
        return secret

    def remove(self, author: int) -> None:
        """End all of the author's links, and forget any revocation."""
        self._database.query("DELETE FROM links WHERE author = ?", [author])

    def revoke(self, author: int) -> None:
        """End all of the author's links, and record that. Call it inside a transaction."""
        self.remove(author)
        self.add(author)  # Nobody learns this one's secret. It records the revocation.
        self._database.update("links", {"author": author}, revoked=True)

    def revoked_authors(self) -> set[int]:
        rows = self._database.query("SELECT author FROM links WHERE revoked")
        return {author for (author,) in rows}

    def find(self, secret: str) -> int | None:
        """The number of the link that has this secret, if it still works."""
        return self._look_up("number", "hash", _hash(secret))

    def author_of(self, link: int) -> int | None:
        """The number of the link's author, or None if the link no longer works."""
        return self._look_up("author", "number", link)

    def _look_up(self, wanted: str, column: str, value: object) -> int | None:
        """The column `wanted` of the working link whose `column` has that value, if any has."""
        sql = f"SELECT {wanted} FROM links WHERE {column} = ? AND NOT revoked"
        rows = self._database.query(sql, [value])
        return int(rows[0][0]) if rows else None


def _hash(secret: str) -> str:
    """Hash a secret. It is random and long, so it needs neither a salt nor a slow hash."""
    return sha256(secret.encode(errors="replace")).hexdigest()
