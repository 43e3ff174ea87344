"""Turns a stored tournament's figures into the rows that rank its bots."""

from dataclasses import asdict, replace
from math import inf
from typing import Any

from arena.model.rows import Candidate, GauntletResult, Leaderboard, Meeting, RankBy, Standing
from arena.ratings.skill.versions import PROVISIONAL_UNDER, Versions
from arena.scheduling.plan import Kind
from arena.store.authors import Authors
from arena.store.tournament import StoredTournament
from arena.tournament import rating
from arena.tournament.verdicts import Verdicts


def leaderboard(
    stored: StoredTournament, rank_by: RankBy, all_versions: bool, with_authors: bool
) -> Leaderboard:
    from arena.ratings.standings import ranking  # NumPy is slow to import.

    plan = stored.tournament
    skills, totals = rating.skills_to_show(stored), stored.entrants.totals()
    authors = Authors(stored.database).by_bot() if with_authors else {}
    rolling, current = plan.kind is Kind.ROLLING, stored.entrants.current()
    versions = Versions(plan.predecessors, current) if rolling else None
    found = ranking(rating.ranked_arrays(stored), skills, rank_by, versions, all_versions)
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
                provisional=rolling and total.matches < PROVISIONAL_UNDER,
                current=number in current,
                author=author.name if author else None,
                id=author.id if author else None,
            )
        )
    pair = found.disagreement
    return Leaderboard(tuple(rows), rank_by, pair and (plan.name(pair[0]), plan.name(pair[1])))


def meetings(stored: StoredTournament) -> list[Meeting]:
    from arena.ratings.payoff.versus import versus

    name = stored.tournament.name
    current = stored.entrants.current() if stored.tournament.kind is Kind.ROLLING else None
    return [
        Meeting(**_with_names(it, bot=name(it.bot), opponent=name(it.opponent)))
        for it in versus(rating.ranked_arrays(stored), current)
    ]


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
