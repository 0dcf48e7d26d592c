"""Three systems, which five people rate twice, in tables that could be misread."""

import numpy as np
import pandas as pd
import pytest

import tuner
from tuner.errors import InputError
from tuner.readers.observations.checks import off_scale
from tuner.readers.observations.ratings import RatingTable

SYSTEMS = ["flat", "bright", "warm"]
RATINGS = np.random.default_rng(0).normal([30, 70, 50], 4, (10, 3)).round()
PEOPLE = [f"s{row // 2}" for row in range(10)]


@pytest.fixture
def long():
    columns = {"participant": np.repeat(PEOPLE, 3), "system": SYSTEMS * 10}
    return pd.DataFrame(columns).assign(rating=RATINGS.ravel())


@pytest.fixture
def wide():
    return pd.DataFrame(RATINGS, columns=SYSTEMS).assign(participant=PEOPLE)


def assert_clean(table, features=SYSTEMS):
    assert (table.features, table.subjects) == (features, np.repeat(PEOPLE, 3).tolist())
    assert table.ratings.tolist() == RATINGS.ravel().tolist()
    assert table.values.tolist() == np.eye(3).tolist() * 10


def test_a_column_for_each_condition(wide, long):
    assert_clean(RatingTable.read(wide))
    assert_clean(RatingTable.read(wide.assign(Mean=RATINGS.mean(axis=1))))
    assert_clean(RatingTable.read(wide.assign(trial=[1, 2] * 5, pta=np.repeat(range(40, 45), 2))))
    assert RatingTable.read(wide[::2].assign(age=range(60, 65), sex="f")).unused == ["age", "sex"]
    fit = tuner.fit_ratings(wide)
    assert fit.summary()["weights"] == tuner.fit_ratings(long).summary()["weights"]
    assert fit.predict(wide) == pytest.approx(np.tile([30, 70, 50], (10, 1)), abs=5)
    long = long.rename(columns={"system": "condition"})
    assert fit.predict(long).tolist() == fit.predict(wide).ravel().tolist()


@pytest.mark.parametrize(
    "other",
    [{"talker": ["man", "woman"] * 5}, {"level": [50, 65] * 5}, {"plays": [1, 2, 2, 3, 1] * 2}],
)
def test_columns_that_may_not_all_be_conditions_are_asked_about(wide, other):
    with pytest.raises(InputError, match="--column rating=flat,bright,warm"):
        RatingTable.read(wide.assign(**other))
    table = RatingTable.read(wide.assign(**other), ["condition"], {"rating": "flat, bright, warm"})
    assert_clean(table)


@pytest.mark.parametrize(
    "rows",
    [
        'Response ID,Condition,How clear?\n"{""ImportId"":""_recordId""}",{QID3},{QID4}\n',
        ",,Open-Ended Response\n",
        "(code),,0-100\n",
    ],
)
def test_the_further_rows_of_a_header_are_left_out(long, tmp_path, rows):
    path = tmp_path / "survey.csv"
    path.write_text("ResponseId,system,rating\n" + rows + long.to_csv(index=False, header=False))
    assert_clean(table := RatingTable.read(path))
    assert table.left_out == {"rows of headings": rows.count("\n")}


def test_a_first_rating_that_is_a_word_is_no_heading(long):
    with pytest.raises(InputError, match="line 2: rating must be a number"):
        RatingTable.read(long.assign(rating=["good", *long.rating[1:]]))


def test_a_header_that_is_not_understood_is_the_one_quoted(long, tmp_path):
    long.assign(ok="y").to_csv(tmp_path / "r.csv", header=["hearer", "clip", "pleasant", "ok"])
    with pytest.raises(InputError, match=r"line 1: .*subject=HEADING.* hearer, clip, pleasant, ok"):
        RatingTable.read(tmp_path / "r.csv")


def test_two_columns_may_share_a_name_until_one_is_used(long):
    assert_clean(RatingTable.read(long.assign(note="x", Note="y")))
    with pytest.raises(InputError, match="two columns are called"):
        RatingTable.read(long.assign(gain=range(30), Gain=1))


@pytest.mark.parametrize("first", [0, 1])
def test_numbered_systems_are_names_and_other_numbers_are_amounts(long, first):
    numbered = long.assign(system=list(range(first, first + 3)) * 10)
    for table in (numbered, numbered.rename(columns={"participant": "subject"})):
        assert_clean(RatingTable.read(table), [f"system={first + n}" for n in range(3)])
    assert RatingTable.read(numbered, ["system"]).features == ["system"]
    unknown = numbered.rename(columns={"system": "aid"})
    assert "--column condition=aid" in tuner.fit_ratings(unknown).summary()["notes"][-1]
    named = RatingTable.read(unknown, None, {"condition": "aid"})
    assert_clean(named, [f"aid={first + n}" for n in range(3)])


def test_letter_case_does_not_make_another_person(long):
    long.loc[1, "participant"] = "S0"
    assert_clean(table := RatingTable.read(long))
    assert "S0 is s0" in table.account.notes[0]
    assert table.read_alike(long[1:2]).subjects == ["s0"]


@pytest.mark.parametrize(
    "other", [{"site": ["Bern"] * 3 + ["Graz"] * 27}, {"sex": ["f"] * 3 + ["m"] * 15 + ["f"] * 12}]
)
def test_two_people_with_one_code_are_not_merged_without_asking(long, other):
    (name,) = other
    long = long.assign(**other)
    with pytest.raises(InputError, match=f"line 2: .* --column subject={name},participant"):
        RatingTable.read(long)
    assert len(RatingTable.read(long, None, {"subject": f"{name},participant"}).people) == 6
    assert_clean(RatingTable.read(long, None, {"ignored": name}))


def test_a_rating_off_the_scale_is_named_and_neither_fitted_nor_scored(long):
    long.loc[[3, 11], "rating"] = -99, 750
    fit = tuner.fit_ratings(long)
    summary, means = fit.summary(), long.drop([3, 11]).groupby("system").rating.mean()
    assert "-99 on line 5, 750 on line 13" in summary["notes"][-1]
    assert (summary["trials"], fit.score(long)["trials"], fit.score(long[3:4])) == (28, 28, None)
    found = {name: weight["mean"] for name, weight in summary["weights"].items()}
    assert found == pytest.approx((means - means.mean()).to_dict(), abs=1)
    assert RatingTable.read(long, None, {"scale": "-100,100"}).ratings.min() == -99


@pytest.mark.parametrize(
    ("scale", "off"),
    [
        (range(101), [-999, -99, -9, -1, 999]),
        (range(25, 79), [-88, 650, 780]),
        (range(-50, 51), [-99]),
        (range(1, 6), [-9, -1, 33, 99]),
        (range(-3, 4), [-9, 99]),
        ([0, 1], [-99]),
        ([20, 25, 31, 33, 99, 100], []),
        ([1, 2, 3, 4, 9], []),
        ([-3, 0, 1, 2], []),
        ([-1, 0, 1], []),
        (range(-100, 101, 1), []),
        (np.random.default_rng(0).lognormal(3, 1, 300), []),
    ],
)
def test_what_lies_off_a_scale(scale, off):
    assert sorted(off_scale(np.array([*scale, *off], float))) == off


@pytest.mark.parametrize(
    "copy",
    [
        lambda t: t.rating / 100,
        lambda t: 100 - t.rating,
        lambda t: (t.rating / 10).round(),
        lambda t: t.rating + np.random.default_rng(0).normal(size=30),
        lambda t: t.groupby("participant").rating.rank(),
        lambda t: t.groupby("participant").rating.transform(lambda r: (r - r.mean()) / r.std()),
    ],
)
def test_a_copy_of_the_rating_is_fitted_only_if_it_is_named(long, copy):
    long = long.assign(other=copy(long), page_order=np.arange(30) % 7)
    with pytest.raises(InputError, match=r"other is nearly the answer itself.*--features"):
        RatingTable.read(long)
    assert_clean(RatingTable.read(long, None, {"ignored": "other"}))
    assert RatingTable.read(long, ["other"]).features == ["other"]


def test_a_strong_feature_is_no_copy(long):
    assert RatingTable.read(long.assign(bitrate=[8, 24, 16] * 10)).features == ["bitrate"]
    gain = long.rating + np.random.default_rng(0).normal(size=30)
    assert RatingTable.read(long.drop(columns="system").assign(gain=gain)).features == ["gain"]


def test_a_column_that_may_count_the_ratings_is_asked_about(long):
    long = long.assign(count=np.arange(30) % 4)
    with pytest.raises(InputError, match="--column count=count"):
        RatingTable.read(long)
    table = RatingTable.read(long, None, {"count": "count"})
    assert table.ratings.tolist() == np.repeat(long.rating, long["count"]).tolist()
