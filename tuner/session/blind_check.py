"""The score of the blind check, and the rule that decides it."""

from pydantic import BaseModel

WINS_NEEDED = (5, 8)
"""These many wins confirm the result with no loss, and with one. A coin passes 21 times in 512."""
RULE_IN_WORDS = "5 to 0, or 8 to 1"
_MOST_TIES = 6
"""A patient who keeps having no preference ends the check here, unconfirmed."""


class Score(BaseModel, frozen=True):
    """The score counts the result's wins, losses and ties in the blind check."""

    wins: int = 0
    losses: int = 0
    ties: int = 0

    @property
    def pairs(self) -> int:
        return self.wins + self.losses + self.ties

    @property
    def confirms(self) -> bool:
        return self.losses < len(WINS_NEEDED) and self.wins >= WINS_NEEDED[self.losses]

    @property
    def decided(self) -> bool:
        """Say whether the result is confirmed, or no longer can be. The check stops there."""
        return self.confirms or self.losses >= len(WINS_NEEDED) or self.ties >= _MOST_TIES
