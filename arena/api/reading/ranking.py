"""Turns a stored tournament's figures into the rows that rank its bots."""

from dataclasses import replace
from math import inf

from arena.model.rows import Candidate, GauntletResult, Leaderboard, RankBy
from arena.store.authors import Authors
from arena.store.tournament import StoredTournament
from arena.tournament.all_kinds import kind_of
from arena.tournament.gauntlet.verdicts import Verdicts


def leaderboard(
    stored: StoredTournament, rank_by: RankBy, all_versions: bool, with_authors: bool
) -> Leaderboard:
    """The leaderboard of a round robin or a rolling tournament. Call it inside a transaction."""
    table = kind_of(stored).ratings(stored).leaderboard(rank_by, all_versions)
    if not with_authors:
        return table
    authors = Authors(stored.database).by_bot()
    bots = bots_by_label(stored)
    rows = []
    for row in table.rows:
        author = authors.get(bots.get(row.bot, row.bot))
        rows.append(replace(row, author=author.name, id=author.id) if author else row)
    return replace(table, rows=tuple(rows))


def bots_by_label(stored: StoredTournament) -> dict[str, str]:
    """The bot's own name, for each row that is labelled otherwise: "ada" for "ada@2".

    Rows are labelled so where two versions of one bot play side by side.
    """
    plan = stored.plan
    return {
        plan.name(number): entrant.name
        for number, entrant in enumerate(plan.fixed_entrants)
        if plan.name(number) != entrant.name
    }


def gauntlet_result(verdicts: Verdicts) -> GauntletResult:
    """What a gauntlet has shown so far, with its candidates best first."""
    stored = verdicts.stored
    plan = verdicts.plan
    terms = verdicts.terms
    authors = Authors(stored.database).by_bot()
    leads = {(meeting.bot, meeting.opponent): meeting.difference for meeting in verdicts.meetings()}
    rivals = [plan.name(rival) for rival in plan.rivals]
    rows = []
    leader = None
    for number in sorted(set(range(terms.candidates)) - stored.entrants.disqualified()):
        entrant = plan.entrants[number]
        record = verdicts.totals[number]
        gap = verdicts.gap(number)
        author = authors.get(entrant.name) if entrant.version else None
        row = Candidate(
            bot=entrant.name,
            params=entrant.params,
            author=author.name if author else None,
            id=author.id if author else None,
            payoff=record.total / record.boards if record.boards else None,
            difference=gap.difference,
            low=gap.low,
            high=gap.high,
            verdict=gap.verdict,
            boards=record.boards,
            forfeits=0 if record.forfeit is None else 1,
            version=entrant.version,
            against={rival: leads.get((plan.name(number), rival)) for rival in rivals},
            forfeit=record.forfeit,
            repeats=verdicts.repeats(number) and not gap.is_twin,
            same_code=gap.is_twin,
            **stored.entrants.totals_of(number).of_calls.as_row(),
        )
        rows.append(_without_figures(row) if row.forfeits else row)
        if number == verdicts.yardstick():
            leader = row

    def merit(row: Candidate) -> tuple[bool, bool, bool, float]:
        """Orders by difference, but those that forfeited, or that `--best` dropped, come last."""
        dropped = not verdicts.baseline and row.verdict == "worse"
        difference = -inf if row.difference is None else row.difference
        return not row.forfeits, not dropped, row is leader, difference

    return GauntletResult(
        candidates=tuple(sorted(rows, key=merit, reverse=True)),
        ending=verdicts.ending(),
        baseline=plan.name(terms.candidates) if verdicts.baseline else None,
        baseline_forfeit=verdicts.baseline.forfeit if verdicts.baseline else None,
        field=() if terms.head_to_head and verdicts.baseline else tuple(rivals),
        unit=plan.game.unit,
        margin=terms.margin,
        void=verdicts.void,
        tournament=stored.number,
    )


def _without_figures(row: Candidate) -> Candidate:
    """The row of a bot that forfeited. It chose when, so its figures could flatter it."""
    against = dict.fromkeys(row.against)
    return replace(row, payoff=None, difference=None, low=None, high=None, against=against)
