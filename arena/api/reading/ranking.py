"""Turns a stored tournament's figures into the rows that rank its bots."""

from dataclasses import asdict, replace
from math import inf
from typing import Any

from arena.model.rows import Candidate, GauntletResult, Leaderboard, RankBy, Standing
from arena.store.authors import Authors
from arena.store.tournament import StoredTournament
from arena.tournament.all_kinds import kind_of
from arena.tournament.gauntlet.verdicts import Verdicts


def leaderboard(
    stored: StoredTournament, rank_by: RankBy, all_versions: bool, with_authors: bool
) -> Leaderboard:
    from arena.ratings.standings import ranking  # NumPy is slow to import.

    plan, ratings = stored.plan, kind_of(stored).ratings(stored)
    skills, totals = ratings.skills_to_show(), stored.entrants.totals()
    authors = Authors(stored.database).by_bot() if with_authors else {}
    current = stored.entrants.current()
    found = ranking(ratings.arrays(), skills, rank_by, ratings.versions(), all_versions)
    rows = []
    for placing in found.placings:
        number = placing.bot
        entrant, skill, total = plan.entrants[number], skills[number], totals[number]
        author = authors.get(entrant.name)
        rows.append(
            Standing(
                **_with_names(placing, bot=plan.name(number)),
                version=entrant.version,
                rating=skill.rating,
                mu=skill.mu,
                sigma=skill.sigma,
                boards=total.matches * plan.boards,
                faults=total.faults,
                forfeits=total.forfeits,
                matches=total.matches,
                provisional=ratings.is_provisional(total.matches),
                current=number in current,
                author=author.name if author else None,
                id=author.id if author else None,
            )
        )
    pair = found.disagreement
    return Leaderboard(tuple(rows), rank_by, pair and (plan.name(pair[0]), plan.name(pair[1])))


def _with_names(row: Any, **names: str) -> dict[str, Any]:
    """The fields of `row`, with names in place of entrants' numbers."""
    return asdict(row) | names


def gauntlet_result(verdicts: Verdicts) -> GauntletResult:
    stored, plan, terms = verdicts.stored, verdicts.plan, verdicts.terms
    authors = Authors(stored.database).by_bot()
    leads = {(it.bot, it.opponent): it.difference for it in verdicts.meetings()}
    rivals = [plan.name(rival) for rival in plan.rivals]
    rows = []
    for number in sorted(set(range(terms.candidates)) - stored.entrants.disqualified()):
        entrant, showing = plan.entrants[number], verdicts.showings[number]
        author = authors.get(entrant.name) if entrant.version else None
        rows.append(
            Candidate(
                bot=entrant.name,
                params=entrant.params,
                author=author.name if author else None,
                id=author.id if author else None,
                payoff=showing.total / showing.boards if showing.boards else None,
                **verdicts.gap(number)._asdict(),
                boards=showing.boards,
                forfeits=int(showing.forfeit is not None),
                version=entrant.version,
                against={rival: leads.get((plan.name(number), rival)) for rival in rivals},
                forfeit=showing.forfeit,
                repeats=verdicts.repeats(number),
            )
        )

    # A bot chooses when to forfeit, so its figures up to then could flatter it.
    unknown: dict[str, Any] = dict.fromkeys(("payoff", "difference", "low", "high"))
    unknown["against"] = dict.fromkeys(rivals)
    rows = [replace(row, **unknown) if row.forfeits else row for row in rows]

    def worth(row: Candidate) -> tuple[bool, bool, float]:
        still_in = terms.baseline or row.verdict != "worse"
        return not row.forfeits, still_in, -inf if row.difference is None else row.difference

    return GauntletResult(
        candidates=tuple(sorted(rows, key=worth, reverse=True)),
        ending=verdicts.ending(),
        baseline=plan.name(terms.candidates) if terms.baseline else None,
        baseline_forfeit=verdicts.baseline.forfeit if verdicts.baseline else None,
        field=() if terms.head_to_head else tuple(rivals),
        unit=plan.game.unit,
        margin=terms.margin,
        void=verdicts.void,
        tournament=stored.number,
    )
