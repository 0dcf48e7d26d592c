import numpy as np
import pytest

from tuner.errors import InputError
from tuner.readers.observations.ratings import RatingTable

WEB_MUSHRA = """session_test_id,email,age,gender,session_uuid,trial_id,rating_stimulus,\
rating_score,rating_time,rating_comment
t,,31,female,u1,1,reference,100,9000,
t,,31,female,u1,1,C1,40,9000,"dull, 2 clicks"
t,,58,male,u2,1,C1,55,7000,
t,,58,male,u2,1,reference,90,7000,
"""
JSPSYCH = """rt,stimulus,response,trial_type,trial_index,time_elapsed,subject,slider_start,condition
800,Welcome,0,html-button-response,0,800,u1,,group1
900,reference,100,audio-slider-response,1,1700,u1,50,group1
700,C1,40,audio-slider-response,2,2400,u1,50,group1
650,C1,55,audio-slider-response,1,1500,u2,50,group2
990,reference,90,audio-slider-response,2,2500,u2,50,group2
"""
PSYCHOPY = """soundFile,trials.thisN,key_resp.keys,slider.response,slider.rt,participant,frameRate,
,,space,,,u1,60.1,
reference,0,,100,2.5,u1,60.1,
C1,1,,40,1.5,u1,60.1,
C1,0,,55,1.7,u2,59.8,
C1,1,,None,None,u2,59.8,
reference,2,,90,3.0,u2,59.8,
"""


@pytest.fixture
def read(tmp_path):
    def read(text, features=None, **columns):
        (tmp_path / "ratings.csv").write_text(text)
        return RatingTable.read(tmp_path / "ratings.csv", features, columns)

    return read


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (WEB_MUSHRA, {}),
        (JSPSYCH, {"rows that are not trials": 1}),
        (PSYCHOPY, {"rows that are not trials": 1, "missing ratings": 1}),
    ],
)
def test_the_tools_files_agree(read, text, left_out):
    table = read(text)
    assert (table.features, table.left_out) == (["reference", "C1"], left_out)
    assert (table.subjects, table.ratings.tolist()) == (["u1", "u1", "u2", "u2"], [100, 40, 55, 90])
    assert table.values.tolist() == [[1, 0], [0, 1], [0, 1], [1, 0]]


@pytest.mark.parametrize(
    "row",
    [
        "Total,,130,9",
        "Grand Total,,130,",
        ",Mean,65,4",
        "Max,mean,65,4",
        "SD,a,7,2",
        "Totaal,,130,9",
    ],
)
def test_a_total_is_not_a_person_or_an_item(read, row):
    table = read(f"subject,item,rating,gain\nMax,a,60,3\nMax,average,70,6\n{row}")
    assert (table.subjects, table.left_out) == (["Max", "Max"], {"total rows": 1})


def test_an_answer_that_is_saved_twice_is_not_ambiguous(read):
    text = "participant,sound,slider.response,trials.slider.response\n1,a,60,60\n1,b,70,{}"
    assert read(text.format(70)).ratings.tolist() == [60, 70]
    with pytest.raises(InputError, match="could be the rating column"):
        read(text.format(71))


@pytest.mark.parametrize("heading", ["id", "name"])
def test_a_column_that_may_name_the_rows_is_not_taken_for_the_people(read, heading):
    with pytest.raises(InputError, match="no subject column: settle it with --column subject="):
        read(f"{heading},rating,gain\n1,60,3\n2,70,6")


def test_a_rating_that_is_a_word_is_refused_instead_of_left_out(read):
    with pytest.raises(InputError, match="line 3: rating must be a number, but is 'good'"):
        read("subject,rating,gain\n1,60,3\n1,good,6")


def test_a_duration_is_a_feature_only_if_it_belongs_to_the_item(read):
    text = "subject,item,rating,gain,duration\n1,a,60,3,5\n1,b,70,6,8\n2,a,50,3,{}"
    assert read(text.format(5)).features == ["gain", "duration"]
    assert read(text.format(6)).features == ["gain"]


def test_conditions_join_the_numbers_that_do_not_describe_them(read):
    text = "listener,system,snr,score\n1,x,0,20\n1,y,{},30\n1,y,5,60"
    assert read(text.format(0)).features == ["snr", "x", "y"]
    assert read(text.format(5)).features == ["snr"]
    assert read(text.format(0), ["snr"], condition="snr").features == ["snr=0", "snr=5"]


def test_a_table_to_predict_keeps_the_rows_with_no_rating(read, tmp_path):
    known = read(PSYCHOPY)
    asked = known.read_alike(tmp_path / "ratings.csv")
    assert np.array_equal(asked.ratings, [100, 40, 55, np.nan, 90], equal_nan=True)
    lines = asked.with_predictions(asked.aligned(np.arange(5.0))).decode().splitlines()
    assert [line.split(",")[-1] for line in lines] == ["prediction", "", "0", "1", "2", "3", "4"]


def test_a_full_stop_makes_no_new_person_or_condition(tmp_path):
    (tmp_path / "r.csv").write_text(
        "subject,condition,rating\nAnn,flat,2\nann.,warm,5\nBo,Flat.,3\nBo,warm,4\n"
    )
    table = RatingTable.read(tmp_path / "r.csv")
    assert (table.people, table.features) == (["Ann", "Bo"], ["flat", "warm"])
