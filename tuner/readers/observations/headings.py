"""The headings that researchers and their tools usually give to columns.

Each pattern is matched against a heading's words, as ``spelled`` joins them.
"""

import re
from collections.abc import Sequence

from tuner.readers.tables.writing import MARK_HEADINGS

LAB_LABELS = (
    *("subject", "trial", "option", "chosen", "strength", "role", "time", "response_s"),
    *("device", "sound", "excerpt"),
    *MARK_HEADINGS,
)
"""Tuner's own table of sessions always has these columns."""
AS_SET, AS_HEARD = "as_set_", "as_heard_"
"""A control's own values are headed so. All the table's other columns are features."""

_NUMBERED = "_?(id|code|name|number|num|no|nr|n|index|idx)"
_PERSON = (
    "subject|subj|sub|participant|observer|listener|respondent|person|individual|patient|user|"
    "rater|assessor|judge|panell?ist|worker|annotator|ppt"
)
_TRIAL = "trial|task|choice_?(set|task|situation)|situation|question|ques|set|obs|case"
_SOUND = (
    "(rating_)?stim(ulus|uli)?|sound|audio|clip|sample|image|img|video|"
    "((stim(ulus)?|sound|audio|image|video)_?)?file"
)
_SYSTEM = "system|codec|algorithm|method|model|processing|setting|program(me)?|treatment|product"
CONDITION = f"(condition|cond|{_SYSTEM})({_NUMBERED})?"
NAMING = (
    f"(condition|cond|{_SOUND}|option|opt|alt|alternative|item|concept|profile|player|{_TRIAL})"
    f"({_NUMBERED})?"
)
"""Numbers under such a heading name what was judged, and do not measure it."""
SIDES = "[ab12]|left|right|first|second"
ASKS_OF_ONE = (
    f"(is_)?({SIDES})_(selected|chosen|preferred|won|wins)|"
    f"(selected|chosen?|preferred|prefers?)_({SIDES})"
)
"""Such a column of answers says whether one option of a pair was chosen."""

# The first pattern that any heading matches settles a role, so later ones are weaker evidence.
USUAL = {
    "subject": (
        "subject",
        f"({_PERSON})({_NUMBERED})?|(resp|ind|panel)_?id|pid|idcase",
        "prolific_?p?id|session_uuid|response_?id",
        "id",
        "(participant_)?e_?mail|run_id",
        "name",
    ),
    "trial": (
        "trial",
        "chid|choice_?id|obs_?id|custom_id|id_?1",
        f"({_TRIAL})({_NUMBERED})?",
        f"(pair|scenario|comparison|round|card)({_NUMBERED})?",
    ),
    "option": ("option", f"(option|alt|alternative|concept|profile)({_NUMBERED})?|id_?2"),
    "chosen": (
        "chosen",
        "choice|choice_answer|selection|(is_)?(selected|chosen|preferred)|picked|winner|preference|"
        "(chosen|selected|preferred)_(option|alt|alternative|side|condition|stimulus)",
        ASKS_OF_ONE,
        "response|resp|answer|button_pressed|key_press|.+_keys|.+_clicked_name",
        "y|depvar|mode|decision|outcome|result",
    ),
    "rating": (
        "rating",
        "score|rating_score|stimuli_rating|mos|vote|grade",
        "(?!.*(key|mouse)).+_(response|rating)|response|resp|answer",
        "value|y",
    ),
    "condition": (
        f"(condition|cond)({_NUMBERED})?",
        "rating_stimulus",
        f"({_SYSTEM})({_NUMBERED})?",
        f"({_SOUND})({_NUMBERED})?",
        f"(option|opt|alt|alternative|item|player|mode|label)({_NUMBERED})?",
    ),
    "count": ("counts?|n|times|wins?|votes",),
    "available": ("av|avail|available|availability",),
}
DIVIDES = {
    "subject": f"(site|lab|clinic|centre|center|study|cohort|group)({_NUMBERED})?",
    "trial": f"(block|run|session|rep|repetition)({_NUMBERED})?",
}
"""People or trials may be numbered afresh for each value of such a column."""

_BOOKKEEPING = (
    # Response times.
    r"(.+_)?rts?(_.+)?|log_?rt|rt_?ms|"
    r"(.+_)?(response|resp|reaction|answer|decision|rating|choice)_?(time|latency|duration)s?(_.+)?|"
    r"response_m?s|(.+_)?(elapsed|timestamp)(_.+)?|(start|end)_?(time|date)|date(_?time)?|"
    # Identifiers and counters.
    rf"(.+_)?(id|uuid|guid|pid)|id_?\d|chid|choiceid|idx|index|row(_?names)?|alt|alternative|"
    rf"({_PERSON}|{_TRIAL}|{_SOUND}|item|option|alt|block|session|run|row|pair){_NUMBERED}|"
    r"subject|participant|observer|listener|respondent|session|prediction(_.+)?|"
    # What PsychoPy, jsPsych and webMUSHRA add.
    r"(.+_)?this_?(n|rep_?n|trial_?n|index|row_t)|(.+_)?(started|stopped|ran)|frame_?rate|"
    r"psychopy_?version|plugin_version|slider_start|(.+_)?comment|"
    r"(slider_)?response|button_pressed|key_press|.+_keys"
)
_DOUBTFUL = (
    r"(time(_taken|_spent)?|duration|latency)(_(m?s|secs?|seconds))?|seconds|"
    r"block|run|order|rep|repetition|.+_(corr|duration|order)"
)


def spelled(heading: str) -> str:
    """Join a heading's words, in lower case: ``trials.thisN`` is ``trials_this_n``."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", heading)
    return re.sub(r"[\W_]+", "_", parted.casefold()).strip("_").removeprefix("idx_")


def matches(pattern: str, heading: str) -> bool:
    return re.fullmatch(pattern, spelled(heading)[:100]) is not None


def is_usual(role: str, heading: str) -> bool:
    return any(matches(pattern, heading) for pattern in USUAL[role])


def is_lab_table(headings: Sequence[str]) -> bool:
    return {"subject", "listener", "calibration", "format"} <= set(map(spelled, headings))


def is_lab_value(heading: str) -> bool:
    return spelled(heading).startswith((AS_SET, AS_HEARD))


def is_bookkeeping(heading: str) -> bool:
    """Tell whether a heading is that of a response time, an identifier or the like."""
    return matches(_BOOKKEEPING, heading)


def is_doubtful(heading: str) -> bool:
    """Tell whether a heading, such as ``time``, may be bookkeeping or may describe an option."""
    return matches(_DOUBTFUL, heading)
