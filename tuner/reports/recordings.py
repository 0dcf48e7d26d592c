"""Describes a session on a recording set as a ranking."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tuner.devices.options import Option
from tuner.devices.recording_set import index_of
from tuner.hearing.safety.fitting_range import FittingRange
from tuner.readers.tables.writing import as_text
from tuner.reports import phrases
from tuner.reports.concerns import Concern, doubt, remark
from tuner.reports.description import Line, MappedEar, Table
from tuner.reports.printed.plain_words import HomeWords
from tuner.session.setup import RecordingsSetup
from tuner.session.state import Session
from tuner.session.verdict import Verdict

_CLEAR_LEAD = 3


@dataclass(frozen=True)
class Rank:
    name: str
    chance: float
    won: int
    pairs: int
    present: bool


@dataclass(frozen=True)
class RecordingsDescription:
    """The ``Description`` of a session on a recording set."""

    session: Session
    compared: RecordingsSetup
    today: FittingRange
    objection = ""
    caveat = "The patient heard recordings: verify any change on the real device."
    change_table = None

    @property
    def ranking(self) -> list[Rank]:
        """Rank the candidates by their chance of being best, then by the share of pairs won."""
        won = Counter(winner for winner, _ in self._decided)
        heard = Counter(index_of(each) for options, _ in self.session.answers for each in options)
        chances, present = self.session.estimate.chances, self.compared.present
        ranks = [
            Rank(candidate.name, chances[index], won[index], heard[index], index == present)
            for index, candidate in enumerate(self.compared.subject.candidates)
        ]
        return sorted(ranks, key=lambda r: (-r.chance, -(r.won + 1) / (r.pairs + 2)))

    @property
    def lines(self) -> list[Line]:
        return [
            Line(each.name, phrases.chance(each.chance), f"won {each.won} of {each.pairs}")
            for each in self.ranking
        ]

    @property
    def start_text(self) -> str:
        return self.option_text(self.compared.start_option)

    @property
    def facts(self) -> list[tuple[str, str]]:
        recordings = self.compared.subject
        return [
            ("Present candidate", self.start_text),
            ("Features", ", ".join(recordings.feature_names) or "None: each candidate is its own"),
            ("Played through", f"{self.compared.start.source}, with one volume for all"),
        ]

    @property
    def changes(self) -> list[str]:
        return [f"Change from “{self.start_text}” to “{name}”." for name in self._recommended]

    @property
    def optional(self) -> list[str]:
        return []

    @property
    def findings(self) -> list[str]:
        return []

    @property
    def reservations(self) -> list[str]:
        return phrases.unreal_level([self.session]) if self.changes else []

    @property
    def terms(self) -> list[str]:
        return self.reservations

    def plain_changes(self, words: HomeWords) -> list[str]:
        return [f"{words.home_chosen} {name}" for name in self._recommended]

    @property
    def summary(self) -> list[Table]:
        best = self.lines[0]
        return [
            Table(
                "The best estimate",
                ["Candidate", "Chance of being best"],
                [[best.label, best.value]],
                "The chances describe this sitting; another day may differ.",
            )
        ]

    @property
    def details(self) -> list[Table]:
        rows = [
            [
                str(place),
                each.name + " (the start)" * each.present,
                phrases.chance(each.chance),
                f"{each.won} of {each.pairs}",
            ]
            for place, each in enumerate(self.ranking, start=1)
        ]
        header = ["Rank", "Candidate", "Chance of being best", "Pairs won"]
        return [Table("The ranking", header, rows, labels=2)]

    @property
    def from_targets(self) -> list[Table]:
        return []

    @property
    def mapped_ears(self) -> list[MappedEar]:
        return []

    @property
    def concerns(self) -> list[Concern]:
        assumed = self.compared.audiogram.assumptions() if self.compared.start.tables else []
        return [*map(doubt, self._contradictions()), *map(remark, assumed)]

    @property
    def content(self) -> dict[str, object]:
        return {"ranking": [{"candidate": r.name, "chance": r.chance} for r in self.ranking]}

    def option_text(self, option: Option) -> str:
        return self.compared.subject.candidates[index_of(option)].name

    def option_cells(self, option: Option) -> dict[str, str]:
        return {"candidate": as_text(self.option_text(option))}

    @property
    def _recommended(self) -> list[str]:
        """Name the override or the confirmed result, unless there is none or it is the start."""
        override, result = self.session.override, self.session.result
        confirmed = result is not None and result.verdict is Verdict.CONFIRMED
        option = (override and override.option) or (confirmed and self.session.estimate.setting)
        return [self.option_text(option)] if option and option != self.compared.start_option else []

    @property
    def _decided(self) -> list[tuple[int, int]]:
        """Return the winner and the loser of each learning pair that was not a tie."""
        return [
            (index_of(options[answer.preferred]), index_of(options[1 - answer.preferred]))
            for options, answer in self.session.answers
            if answer.preferred is not None
        ]

    def _contradictions(self) -> Iterator[str]:
        """Point out any candidate that clearly beat the one that is ranked first."""
        wins = Counter(self._decided)
        best = index_of(self.session.estimate.setting)
        for other, candidate in enumerate(self.compared.subject.candidates):
            won, lost = wins[other, best], wins[best, other]
            if won >= lost + _CLEAR_LEAD:
                yield (
                    f"Heard directly against the result, “{candidate.name}” was preferred {won} "
                    f"to {lost}: the ranking may not describe this patient."
                )
