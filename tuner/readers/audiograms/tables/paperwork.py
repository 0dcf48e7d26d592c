"""Tell a title that only says who, where and when from one that may say what was measured.

Any unknown word may name a test, unless its place shows it to be a name or a code. So a word that
is missing here costs the user a question, and never a misread.
"""

import re
from itertools import pairwise

from tuner.hearing.audiology.audiogram import Measure
from tuner.readers.audiograms.tables import vocabulary
from tuner.readers.audiograms.tables.vocabulary import meaning_in, terms, unknown_terms

_ORIGINS = vocabulary.word_set(
    "source exported generated printed created saved tested audiometer software location"
)
"""Whatever follows one of these as its value is a name."""
_WORDS = frozenset().union(
    _ORIGINS,
    vocabulary.PERSONAL,
    vocabulary.FINDINGS,
    vocabulary.word_set(
        "a and for from on to export report record records result summary table sheet page form "
        "csv values details data file copy draft final version example sample study "
        "appointment assessment evaluation first second new latest today follow up monthly "
        "patients audiograms audiology audiological ent confidential calibrated room "
        "present absent am pm utc st nd rd th january february march april may june july august "
        "september october november december jan feb mar apr jun jul aug sep sept oct nov dec "
        "tonaudiogramm hörtest audiogramme audiograma audiogramma toonaudiogram"
    ),
)
_NAME = r"(?!(?i:levels?|thresholds?|max|maximum)\b)[A-ZÀ-ÖØ-Þ][\w'’.-]*"
_PLACE = (
    r"(?i:clinics?|hospital|cent(re|er)|institute|university|department|dept|audiology|practice"
    r"|services?|hearing care|lab(oratory)?|street|road|avenue|\w*klinik|\w*zentrum|clinique)\b"
)
_BEFORE_A_NAME = (
    r"(?i:mrs?|ms|miss|dr|patient|client|subject|\w+ed (by|from)"
    r"|(audiogram|audiometry|hearing \w+|report) (for|of))\.?"
)
_NAMES_AND_CODES = re.compile(
    rf"\b(({_NAME} (and |& )?){{0,4}}({_PLACE} ?)+(of( {_NAME}){{1,2}})?"
    rf"|({_BEFORE_A_NAME} )+{_NAME}( {_NAME})?|[A-Za-z]{{1,3}}[-_]?\d\w*|(?i:ambient noise))"
)


def is_paperwork(title: str) -> bool:
    """Tell whether a title is such as ``Audiogram for P1`` or ``Leeds Clinic, 3 March``."""
    parts = pairwise(["", *title.split(", ")])
    said = (part for key, part in parts if not (terms(key) and terms(key) <= _ORIGINS))
    rest = " ".join(_NAMES_AND_CODES.sub(" ", part) for part in said)
    stated = meaning_in(rest)
    return (
        unknown_terms(rest) <= _WORDS
        and stated.measure in ("", Measure.AIR)
        and not stated.left_out
    )
