"""A tournament's TrueSkill ratings as they are stored. They all follow from its matches."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.ratings.skill.updates import PRIOR, Skill
from arena.store.database import Database


class Skills:
    """Reads and writes one tournament's two sets of skills.

    The *checkpoint* holds the skills after the first so many matches, rated one by one in order.
    The *final* skills come from a revisit, which rates all the matches together when a run ends.
    """

    def __init__(self, database: Database, tournament: int) -> None:
        self._database = database
        self._tournament = tournament

    def _query(self, sql: str, *values: object) -> list[Any]:
        """Run SQL whose first `?` is this tournament's number."""
        return self._database.query(sql, [self._tournament, *values])

    def _set(self, **changes: object) -> None:
        self._database.update("tournaments", {"id": self._tournament}, **changes)

    def _set_entrant(self, number: int, **changes: object) -> None:
        where = {"tournament": self._tournament, "number": number}
        self._database.update("entrants", where, **changes)

    def rated(self) -> int:
        """How many matches the checkpoint holds."""
        return int(self._query("SELECT rated FROM tournaments WHERE id = ?")[0][0])

    def checkpoint(self) -> list[Skill]:
        """Each entrant's skill at the checkpoint, by its number."""
        rows = self._query("SELECT mu, sigma FROM entrants WHERE tournament = ? ORDER BY number")
        return [Skill(*row) for row in rows]

    def advance(self, match: int, changes: Mapping[int, Skill]) -> None:
        """Move the checkpoint past the next match. Call it inside a transaction."""
        for entrant, skill in changes.items():
            figures = {"mu": skill.mu, "sigma": skill.sigma}
            self._database.insert(
                "ratings", tournament=self._tournament, match=match, entrant=entrant, **figures
            )
            self._set_entrant(entrant, **figures)
        self._set(rated=match + 1)

    def rewind(self, match: int) -> None:
        """Move the checkpoint back to just before that match. Call it inside a transaction."""
        if match >= self.rated():
            return
        self._query("DELETE FROM ratings WHERE tournament = ? AND match >= ?", match)
        everyone = {"tournament": self._tournament}
        self._database.update("entrants", everyone, mu=PRIOR.mu, sigma=PRIOR.sigma)
        # Beside max(), SQLite takes the other columns from the row that has the maximum.
        for entrant, mu, sigma, _ in self._query(
            "SELECT entrant, mu, sigma, max(match) FROM ratings WHERE tournament = ?"
            " GROUP BY entrant"
        ):
            self._set_entrant(entrant, mu=mu, sigma=sigma)
        self._set(rated=match)

    def history(self) -> list[tuple[int, int, Skill]]:
        """Every change of a skill in order, as (match, entrant, its skill after that match)."""
        rows = self._query(
            "SELECT match, entrant, mu, sigma FROM ratings WHERE tournament = ? ORDER BY match"
        )
        return [(match, entrant, Skill(mu, sigma)) for match, entrant, mu, sigma in rows]

    def is_revisit_due(self) -> bool:
        """Whether the final skills are out of date, and must be worked out again."""
        return bool(self._query("SELECT revisit_due FROM tournaments WHERE id = ?")[0][0])

    def final(self) -> list[Skill] | None:
        """Each entrant's final skill, or None if they are out of date.

        It is also None for a tournament of format 1, which stored no final skills.
        """
        rows = self._query(
            "SELECT final_mu, final_sigma FROM entrants WHERE tournament = ? ORDER BY number"
        )
        if self.is_revisit_due() or not rows or any(mu is None for mu, _ in rows):
            return None
        return [Skill(*row) for row in rows]

    def discard_final(self) -> None:
        """Mark the final skills as out of date."""
        self._set(revisit_due=True)

    def set_final(self, skills: Sequence[Skill]) -> None:
        """Store each entrant's final skill. Call it inside a transaction."""
        for entrant, skill in enumerate(skills):
            self._set_entrant(entrant, final_mu=skill.mu, final_sigma=skill.sigma)
        self._set(revisit_due=False)
