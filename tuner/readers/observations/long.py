"""Read choices that have a row for each option."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from tuner.readers.observations.answers import HALF, NO, TIES, YES, plain, side_named
from tuner.readers.observations.checks import check_unmerged, counts, may_count
from tuner.readers.observations.layout import NO_ANSWER, Layout, Presented
from tuner.readers.observations.sifting import NOT_TRIALS, Account
from tuner.readers.observations.table import Observations, follows, grouped
from tuner.readers.tables.headers import key

MOST_OPTIONS = 50
_APART = ": several columns can tell trials apart, as in --column trial=block,trial"
_BLANK, _UNCLEAR = -1, -2
_MARKS = (
    dict.fromkeys(NO_ANSWER, _BLANK) | dict.fromkeys(NO | HALF | TIES, 0) | dict.fromkeys(YES, 1)
)
"""This is what a cell in the column of choices says about its row's option."""


def looks_long(table: Observations, layout: Layout) -> bool:
    """Tell whether most rows belong to a trial of several rows, of which one is marked chosen."""
    answer, names = layout.roles.get("chosen"), layout.candidates(table, "trial")
    if layout.candidates(table, "option"):
        return True
    if not names or (answer and side_named(answer)):
        return False
    marks, keys = (
        _marks(table, answer),
        zip(layout.people(table), *map(table.cells, names), strict=True),
    )
    trials = [[marks[place] for place in each] for each in grouped(keys).values()]
    counted = [each for each in trials if set(each) != {_BLANK} or not answer]
    whole = (each for each in counted if len(each) > 1 and each.count(1) == bool(answer))
    return 2 * sum(len(each) for each in whole if _UNCLEAR not in each) > sum(map(len, counted))


def propose_long(table: Observations, layout: Layout) -> Layout:
    layout = layout.settled(table, "trial")
    layout = layout.settled(table, "option", lambda h: key(h) == "option" or not layout.is_plain)
    columns = map(table.cells, layout.candidates(table, "trial"))
    trials = list(zip(layout.people(table), *columns, strict=True))
    layout = layout.settled(
        table, "count", lambda h: may_count(table, h) and follows(table.cells(h), trials)
    )
    return layout.settled(table, "available", lambda _: not layout.is_plain)


def present_long(table: Observations, layout: Layout, account: Account) -> Presented:
    subject, trial, option, answer = map(layout.roles.get, ("subject", "trial", "option", "chosen"))
    subject = layout.need(table, "subject")
    blank = table.blank_in([trial or subject, *filter(None, [answer])])
    table = account.sift(table, blank, NOT_TRIALS)
    if available := layout.roles.get("available"):
        closed = (plain(cell) in NO for cell in table.texts(available))
        table = account.sift(table, closed, "options that were not available")
    people = layout.people(table)
    if not trial and not _is_a_trial_each(table, people, option, answer):
        raise table.refusal(
            "has no trial column, nor a pair of columns for the options",
            "--column trial=HEADING, or --column first=HEADING --column second=HEADING",
        )
    keys = list(zip(people, table.labels(trial) if trial else ["1"] * len(people), strict=True))
    check_unmerged(table, layout.free(table), "trial", trial or subject, keys)
    trials, options = grouped(keys), table.labels(option) if option else range(len(keys))
    marks = _clear_marks(table, answer, option, trials.values())
    for (person, name), places in trials.items():
        picks, offered = sum(marks[p] == 1 for p in places), [options[p] for p in places]
        which = f"trial {name} of {person}"
        if picks > 1:
            cause = f"{which}: it needs one chosen option, but has {picks}"
            raise table.fault(places[0], cause + _APART)
        if not 2 <= len(places) <= MOST_OPTIONS:
            cause = f"{which}: it needs 2 to {MOST_OPTIONS} options, but has {len(places)}"
            raise table.fault(places[0], cause)
        for place in (p for slot, p in enumerate(places) if options[p] in offered[:slot]):
            raise table.fault(place, f"{which} has option {options[place]} twice{_APART}")
    times = counts(table, layout.roles.get("count"))
    given = [places for places in trials.values() for _ in range(times[places[0]])]
    rows = np.fromiter(chain(*given), int)
    numbers, said = np.repeat(np.arange(len(given)), list(map(len, given))), np.array(marks)[rows]
    answers = np.where(np.isin(numbers, numbers[said != _BLANK]), said == 1, np.nan)
    return Presented(table.take(rows), numbers, answers)


def _is_a_trial_each(
    table: Observations, people: list[str], option: str | None, answer: str | None
) -> bool:
    """Tell whether each person's rows are one trial, so that no column need name the trials."""
    if answer and side_named(answer):
        return False
    if option:
        return len(set(zip(people, table.cells(option), strict=True))) == len(people)
    marks = _marks(table, answer)
    return _UNCLEAR not in marks and marks.count(1) == len(set(people))


def _clear_marks(
    table: Observations, answer: str | None, option: str | None, trials: Iterable[list[int]]
) -> list[int]:
    """Mark each row. Every row of a trial may instead name the option that was chosen."""
    marks = _marks(table, answer)
    if not answer or _UNCLEAR not in marks:
        return marks
    options = list(map(plain, table.cells(option))) if option else []
    answers = list(map(plain, table.texts(answer)))
    if options and all(
        len({answers[place] for place in places}) == 1
        and answers[places[0]] in {options[place] for place in places} | NO_ANSWER | TIES
        for places in trials
    ):
        pairs = zip(answers, options, strict=True)
        return [1 if said == each else _BLANK if said in NO_ANSWER else 0 for said, each in pairs]
    place = marks.index(_UNCLEAR)
    raise table.fault(place, f"{answer} must be 1 or 0, but is {table.cells(answer)[place][:40]!r}")


def _marks(table: Observations, answer: str | None) -> list[int]:
    texts = table.texts(answer) if answer else [""] * len(table.rows)
    marks = {text: _MARKS.get(plain(text), _UNCLEAR) for text in set(texts)}
    return [marks[text] for text in texts]
