"""The gauntlet as a kind of tournament."""

from arena.errors import InputError
from arena.model.rows import Meeting
from arena.scheduling.length import Goal, Length, read_deadline
from arena.store.tournament import StoredTournament
from arena.tournament.gauntlet.scheduler import GauntletScheduler
from arena.tournament.gauntlet.verdicts import Verdicts
from arena.tournament.kind import Kind, Run
from arena.tournament.ratings import Ratings
from arena.tournament.runner import Runner


def usual_duration(calls_models: bool) -> str:
    """How long a gauntlet may play if it is given no deadline.

    One match between models can take over ten minutes, and one that is cut off wastes its tokens.
    """
    return "2h" if calls_models else "10m"


class Gauntlet(Kind):
    """Compares candidates on the same boards, until it has its verdicts or runs out of time."""

    is_rated = False

    def check_length(self, length: Length) -> None:
        if length.rounds or length.matches or length.until_settled:
            raise InputError(
                "A gauntlet plays until it is decided. Give --for, --until or no length."
            )

    def prepare_to_resume(self, stored: StoredTournament, length: Length) -> Length:
        if length.deadline is None:
            duration = usual_duration(calls_models=bool(stored.calls.models()))
            return Length(deadline=read_deadline(duration))
        return length

    def play(self, stored: StoredTournament, run: Run) -> None:
        self.play_with(GauntletScheduler(stored, run.length.deadline), run)

    def play_with(self, scheduler: GauntletScheduler, run: Run) -> None:
        """Play with a scheduler that the caller made, so that it can watch the verdicts come."""
        verdicts = scheduler.verdicts
        stored = verdicts.stored
        terms = verdicts.terms
        stored.set_goal(Goal.until_decided(terms.margin))
        runner = Runner(
            stored,
            scheduler,
            run.length,
            run.show,
            warn_of_forfeits=False,  # The verdicts tell of them.
            ledger=run.ledger,
            # A bot cannot hide a loss by stalling here: no later round counts without that match.
            finish_drawn_out_matches=False,
        )
        runner.run(run.pool)
        # Without a baseline or --best, only a table was asked for, and any amount of play gives it.
        has_a_question = terms.baseline or terms.best
        is_undecided = has_a_question and verdicts.playing()
        if not is_undecided:
            stored.set_goal(Goal.reached(stored.counts().done))

    def ratings(self, stored: StoredTournament) -> Ratings:
        raise InputError(
            f"Tournament {stored.number} is a gauntlet, which has no ratings."
            f" For its table: arena leaderboard --tournament {stored.number}"
        )

    def meetings(self, stored: StoredTournament) -> list[Meeting]:
        return Verdicts.to_show(stored).meetings()
