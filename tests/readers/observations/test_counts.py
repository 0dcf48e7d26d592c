"""Choices that are tallied or graded agree with the same choices listed one by one."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import tuner
from tuner.errors import InputError
from tuner.readers.observations.answers import NO_PREFERENCE
from tuner.readers.observations.choices import ChoiceTable

WINS = {("flat", "bright"): 5, ("flat", "warm"): 5, ("bright", "flat"): 15}
WINS |= {("bright", "warm"): 12, ("warm", "flat"): 9, ("warm", "bright"): 4}
TALLY = "".join(f"\ns1,{a},{b},{n}" for (a, b), n in WINS.items())
MATRIX = "{0},flat,bright,warm\nflat,{1},5,5\nbright,15,{1},12\nwarm,9,4,{1}"


@pytest.fixture
def read(tmp_path):
    def read(text, **columns):
        (tmp_path / "choices.csv").write_text(text, "utf-8")
        return ChoiceTable.read(tmp_path / "choices.csv", None, columns)

    return read


def wins(table):
    counted = Counter()
    for trials in table.people.values():
        for options, outcome in zip(trials.options, trials.outcomes, strict=True):
            names = [table.features[each.argmax()] for each in options]
            counted[
                "tie" if outcome == NO_PREFERENCE else (names[outcome], names[1 - outcome])
            ] += 1
    return counted


@pytest.mark.parametrize(
    "text",
    [
        "listener,winner,loser,count" + TALLY,
        "listener,Winner,Loser,N" + TALLY + "\ns1,flat,flat,0",
        "winner,loser,times" + TALLY.replace("s1,", ""),
        "listener,left,right,choice,votes"
        + "".join(f"\ns1,{b},{a},right,{n}" for (a, b), n in WINS.items()),
        "player1,player2,win1,win2\nflat,bright,5,15\nflat,warm,5,9\nbright,warm,12,4",
        "judge,A,B,B_wins,A_wins\nx,flat,bright,15,5\nx,flat,warm,9,5\nx,bright,warm,4,12",
        "subject,trial,option,chosen,count"
        + "".join(
            f"\n1,{t},{a},1,{n}\n1,{t},{b},0,{n}" for t, ((a, b), n) in enumerate(WINS.items())
        ),
        MATRIX.format("", 0),
        MATRIX.format("Winner", "-"),
        "Wins of the row\n" + MATRIX.format("system", "").replace(",", ";"),
        ",warm,flat,bright,Total\nflat,5,NA,5,10\nbright,12,15,NA,27\nwarm,NA,9,4,13\nTotal,17,24,9",
    ],
)
def test_the_ways_of_counting_agree(read, text):
    table = read(text)
    assert (wins(table), len(table.people), table.unused) == (WINS, 1, [])


def test_a_matrix_says_which_way_it_was_read_and_can_be_read_the_other(read):
    assert "its row was preferred" in read(MATRIX.format("", 0)).account.notes[0]
    reverse = wins(read(MATRIX.format("", 0), chosen="column"))
    assert reverse == {(b, a): n for (a, b), n in WINS.items()}


def test_a_matrix_whose_rows_and_columns_disagree_is_refused(read):
    with pytest.raises(InputError, match="line 4: the matrix has no column 'wram'"):
        read(MATRIX.format("", 0).replace("\nwarm", "\nwram"))
    with pytest.raises(InputError, match="warm"):
        read(MATRIX.format("", 0).rpartition("\n")[0])


def test_indicators_that_are_named_for_the_options_are_no_matrix(read):
    table = read("subject,trial,option,chosen,soft,loud\n1,1,soft,0,1,0\n1,1,loud,1,0,1")
    assert wins(table) == {("loud", "soft"): 1}


def test_a_matrix_for_each_listener_is_fitted_and_predicted():
    rows = [[who, *row] for who in "xy" for row in (["soft", 0, 9], ["loud", 1, 0])]
    frame = pd.DataFrame(rows, columns=["listener", "sound", "soft", "loud"])
    fit = tuner.fit_choices(frame)
    assert (fit.summary()["people"], fit.score(frame)["trials"]) == (2, 20)
    assert fit.predict(frame)[:, 0] == pytest.approx([0.9, 0.1, 0.9, 0.1], abs=0.05)


def test_a_count_under_any_other_heading_is_asked_about(read):
    text = "listener,winner,loser,Anzahl" + TALLY
    with pytest.raises(InputError, match=r"--column count=Anzahl .* --column ignored=Anzahl"):
        read(text)
    assert wins(read(text, count="anzahl")) == WINS
    assert wins(read(text, ignored="anzahl")) == dict.fromkeys(WINS, 1)


def test_a_counter_is_no_count(read):
    text = "listener,winner,loser,n" + "".join(f"\nx,{a},{b},{i}" for i, (a, b) in enumerate(WINS))
    assert wins(read(text)) == dict.fromkeys(WINS, 1)
    rows = (f"\nx,{i},{a},1,{i}\nx,{i},{b},0,{i}" for i, (a, b) in enumerate(WINS))
    assert wins(read("listener,task,system,chosen,n" + "".join(rows))) == dict.fromkeys(WINS, 1)


def test_a_tally_is_pooled_only_if_no_column_could_be_the_people(read):
    with pytest.raises(InputError, match="--column subject=HEADING"):
        read("hearer,winner,loser,count" + TALLY)


@pytest.mark.parametrize(
    ("count", "cause"),
    [
        ("0.25", "line 3: count must be a count"),
        ("-99", "line 3: count must be a count"),
        ("", "line 3: count must be a number"),
        ("1e12", "over 200,000 answers"),
    ],
)
def test_an_impossible_count_is_refused(read, count, cause):
    with pytest.raises(InputError, match=cause):
        read(MATRIX.format("", 0).replace("15", count))


@pytest.mark.parametrize(
    ("answers", "columns"),
    [
        ("-3 -1 0 2 3", {"scale": "-3,3"}),
        ("3 1 0 -2 -3", {"scale": "3,-3"}),
        ("1 3 4 5 7", {"scale": "1,7"}),
        ("0 49.5 50 51 88", {"scale": "0,100"}),
        ("<< < ~ > >>", {"codes": "<<|<, >|>>, ~"}),
    ],
)
def test_graded_answers_are_read_once_their_meaning_is_given(read, answers, columns):
    text = "listener,system_a,system_b,preference"
    text += "".join(f"\nx,flat,warm,{answer}" for answer in answers.split())
    with pytest.raises(InputError, match=f"--column {next(iter(columns))}="):
        read(text)
    assert wins(read(text, **columns)) == {("flat", "warm"): 2, ("warm", "flat"): 2, "tie": 1}
    with pytest.raises(InputError, match="line 7: preference is '-99'"):
        read(text + "\nx,flat,warm,-99", **columns)


def test_trials_that_are_numbered_afresh_in_each_block_are_not_merged(read):
    text = "subject,block,trial,chosen,gain\n1,1,1,1,3\n1,1,1,0,4\n1,2,1,0,5\n1,2,1,0,6"
    with pytest.raises(InputError, match=r"line 2: .* --column trial=block,trial"):
        read(text)
    assert read(text, trial="block,trial").people["1"].outcomes.tolist() == [0, NO_PREFERENCE]
    assert read(text, ignored="block").people["1"].offered.tolist() == [4]


@pytest.mark.parametrize("copy", [lambda rank: int(rank == 0), lambda rank: rank + 1])
def test_a_copy_of_the_choice_is_not_fitted_by_default(read, copy):
    rng, text = np.random.default_rng(0), "subject,trial,option,chosen,gain,place"
    for trial in range(8):
        for option, rank in enumerate(rng.permutation(3)):
            text += f"\n1,{trial},{option},{int(rank == 0)},{rng.normal()},{copy(rank)}"
    with pytest.raises(InputError, match=r"place is nearly the answer itself.*--features"):
        read(text)
    assert read(text, ignored="place").features == ["gain"]
