"""The step to version 3 of the store, whose events hold what the rules of their day implied.

Until then a session named one of two sets of rules, and its reports worked from that set.
"""

import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

Json = dict[str, Any]

_DAMAGE = (ValueError, LookupError, TypeError, AttributeError)


class _OldRules(NamedTuple):
    teaching: tuple[str, ...]
    """The model learned from the trials with these roles."""
    check_in_words: str
    decides: Callable[[int, int, int], bool]
    """This says whether these wins, losses and ties ended the blind check."""


_OLD_RULES = {
    1: _OldRules(
        ("learning",), "7 of 8", lambda wins, losses, ties: wins >= 7 or losses + ties >= 2
    ),
    2: _OldRules(
        ("learning", "attention"),
        "5 to 0, or 8 to 1",
        lambda wins, losses, ties: wins >= (8 if losses else 5) or losses >= 2 or ties >= 6,
    ),
}


def upgrade(sql: sqlite3.Connection) -> None:
    for (session,) in sql.execute("SELECT id FROM sessions").fetchall():
        # A damaged session stays as it is. It is reported when it is opened, and can be deleted.
        with suppress(*_DAMAGE):
            _upgrade_session(sql, session)


def _upgrade_session(sql: sqlite3.Connection, session: str) -> None:
    rows = sql.execute(
        "SELECT number, body FROM events WHERE session = ? ORDER BY number", [session]
    ).fetchall()
    events = [json.loads(body) for _, body in rows]
    _drop_earlier_answers(events[0]["setup"])
    _spell_out_rules(events)
    sql.executemany(
        "UPDATE events SET body = ? WHERE session = ? AND number = ?",
        [
            (json.dumps(event, ensure_ascii=False, separators=(",", ":")), session, number)
            for (number, body), event in zip(rows, events, strict=True)
            if event != json.loads(body)
        ],
    )


def _drop_earlier_answers(setup: Json) -> None:
    """Drop the copies of other sessions' answers. Each of those sessions keeps its own."""
    setup.pop("earlier", None)
    if visit := setup.get("visit"):
        visit.pop("returning", None)
        visit.pop("earlier_goals", None)


def _spell_out_rules(events: list[Json]) -> None:
    rules = _OLD_RULES[events[0].pop("rules", 1)]
    for event in events:
        if event["event"] == "presented":
            event["trial"]["teaches"] = event["trial"]["role"] in rules.teaching
        elif event["event"] == "finished":
            result = event["result"]
            score = [result["check"][count] for count in ("wins", "losses", "ties")]
            result["check_rule"] = rules.check_in_words
            result["check_cut_short"] = any(score) and not rules.decides(*score)
