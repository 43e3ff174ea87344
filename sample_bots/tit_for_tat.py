"""For `dilemma`: cooperates first, and then does what the other player did last."""

from protocol import Bot, Turn, run


class TitForTat(Bot):
    forgiveness: float = 0.0
    """The chance of cooperating after a defection, which ends the feuds that noise starts."""

    def act(self, turn: Turn) -> str:
        betrayed = turn.view["theirs"].endswith("D")
        return "D" if betrayed and self.rng.random() >= self.forgiveness else "C"


if __name__ == "__main__":
    run(TitForTat, batch=True)
