"""A session needs these things from a search, whether it compares settings or recordings."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from tuner.devices.options import Option, Pair
from tuner.hearing.dsp.output_stage import Limits
from tuner.learning.answers import AnsweredPair
from tuner.learning.estimate import Estimate, Favourites
from tuner.learning.obvious import ObviousPairs


class SearchState(Protocol):
    """This is where a search stands after some answers, among the options that a limit allows."""

    @property
    def estimate(self) -> Estimate: ...

    @property
    def favourites(self) -> Favourites: ...

    @property
    def start(self) -> Option:
        """This is what the patient has now, or the nearest option to it that may be played."""

    @property
    def pair(self) -> Pair | None:
        """This is the pair to ask next, or ``None`` if the limit leaves nothing to compare."""

    def spare_pairs(self) -> Iterator[Pair]:
        """Yield a few others to ask, in case the rendered sound rules that pair out."""

    def spare_estimates(self) -> Iterator[Estimate]:
        """Yield estimates ever nearer to the start, for the same case."""

    @property
    def distinct(self) -> bool:
        """Say whether a listener could tell the estimate from the start."""

    @property
    def bounded(self) -> bool:
        """Say whether the limit may be keeping the estimate from being louder."""

    @property
    def settled(self) -> bool:
        """Say whether another answer is no longer worth its time."""

    @property
    def obvious(self) -> ObviousPairs: ...


class Search(Protocol):
    def after(self, answers: Sequence[AnsweredPair], limits: Limits) -> SearchState:
        """Give the state after these answers. The same answers and limits give the same state."""

    def allows(self, option: Option, limits: Limits) -> bool:
        """Say whether the option stays under these limits on every excerpt."""

    def offers(self, pair: Pair, excerpt: int, limits: Limits) -> bool:
        """Say whether these two, once rendered, stay under the limits and sound different."""
