"""The people who sign in for the league's authors."""

from dataclasses import dataclass, field

from arena.store.database import Database


@dataclass(frozen=True)
class Member:
    """A person who signs in for an author. They need have neither a password nor a link."""

    number: int
    author: int
    """The author whose bot they share."""
    own_author: int | None
    """The author that stands for this one person, and has their id and e-mail address.

    It is not `author` once they have moved to another's team. None if they began in a team.
    """
    name: str
    login: str | None
    """The name that goes with their password. Unlike `name`, no namesake has it too."""
    password_hash: str | None = field(repr=False)
    revoked: bool
    """Whether the organiser has shut them out."""
    resets: int
    """How often `shut_out` has been called. By it, a request sees that it has been overtaken."""


class Members:
    """Reads and writes the members of all authors."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self) -> list[Member]:
        """Every member, revoked or not, in the order in which they came."""
        return self._select("TRUE")

    def get(self, number: int) -> Member:
        return self._select("number = ?", number)[0]

    def of_author(self, author: int) -> list[Member]:
        """The author's members who are not revoked."""
        return self._select("author = ? AND NOT revoked", author)

    def ever_of_author(self, author: int) -> list[Member]:
        """The author's members, with those who are revoked or have moved to another team."""
        return self._select("author = ? OR own_author = ?", author, author)

    def _select(self, condition: str, *values: object) -> list[Member]:
        sql = f"SELECT * FROM members WHERE {condition} ORDER BY number"
        return [
            Member(
                number=row["number"],
                author=row["author"],
                own_author=row["own_author"],
                name=row["name"],
                login=row["login"],
                password_hash=row["password_hash"],
                revoked=bool(row["revoked"]),
                resets=row["resets"],
            )
            for row in self._database.query_by_name(sql, values)
        ]

    def add(self, author: int, name: str, own_author: int | None = None) -> Member:
        """Add a member who has no way to sign in yet. Call it inside a transaction."""
        self._database.insert("members", author=author, own_author=own_author, name=name)
        return self._select("number = last_insert_rowid()")[0]

    def set_password(self, number: int, login: str, password_hash: str) -> None:
        self._change(number, login=login, password_hash=password_hash)

    def move(self, number: int, author: int) -> None:
        """Make them a member of another author."""
        self._change(number, author=author)

    def shut_out(self, number: int, revoked: bool) -> None:
        """End a member's password, links and sessions. Call it inside a transaction.

        With `revoked` they also lose their place in their team. Without, they have it back.
        """
        resets = self.get(number).resets + 1
        self._change(number, password_hash=None, revoked=revoked, resets=resets)
        for table in ("links", "sessions"):
            self._database.query(f"DELETE FROM {table} WHERE member = ?", [number])

    def _change(self, number: int, **changes: object) -> None:
        self._database.update("members", {"number": number}, **changes)
