import openpyxl
import pytest

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.present_gains import completed
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers.gains.file import read_gains

# From 10 dB at 500 Hz to 30 dB at 2 kHz is 10 dB an octave, and 1.5 kHz is 0.585 above 1 kHz.
SOFT_DB = [10, 10, 20, 25.85, 30, 30, 30, 30, 30]


@pytest.fixture
def given(tmp_path):
    def gains(text, *choices):
        (tmp_path / "gains.csv").write_text(text)
        return read_gains(tmp_path / "gains.csv", *choices)

    return gains


@pytest.fixture
def read(given):
    return lambda text: completed(given(text).gains_db)


@pytest.mark.parametrize(
    "text",
    [
        "ear,input,500,2000\nleft,50,10,30\n,80,0,20\n",
        "Insertion gain\nLeft ear\n;0,5 kHz;2k\nSoft;10,0;+30 dB\nLoud;0;20\n",
        "Hz\tLeft G50\tLeft G80\n500\t10\t0\n2000\t30\t20\n",
        "Left ear\nHz,50 dB re open ear,80 dB as worn\n500,10,0\n2000,30,20\n",
        "ear,input,500,2000\nleft as worn,50,10,30\n,80,0,20\n",
        "side,frequency,50 dB,80 dB\nL,500,10,0\nL,2000,30,20\n",
        "ear,level,freq,gain\nL,50,500,10\nL,50,2000,30\nL,80,500,0\nL,80,2000,20\n",
    ],
)
def test_gaps_are_interpolated_and_a_missing_ear_stays_missing(read, text):
    ((ear, table),) = read(text).items()
    assert ear is Ear.LEFT
    for level, lower_db in ((50, 0), (65, 5), (80, 10)):
        assert table.at(level) + lower_db == pytest.approx(SOFT_DB)


@pytest.mark.parametrize(("last", "expected_db"), [("change", 12), ("override", -3)])
def test_tuners_own_table_gives_the_override_or_else_the_result(read, last, expected_db):
    text = "ear,fit,input_db_spl,250,500,1000,1500,2000,3000,4000,6000,8000,patient,calibration\n"
    for fit, gain_db in (("start", 15), ("result", 12), (last, -3)):
        for level in (50, 65, 80):
            text += f"right,{fit},{level},{f'{gain_db},' * 9}L 65,on a coupler\n"
    ((ear, table),) = read(text).items()
    assert (ear, set(table.array.flat)) == (Ear.RIGHT, {expected_db})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ear,500,1000\nright,50,65\n", "no gains were found"),
        ("ear,input,500,1000\nR,65,20,95\n", "line 2: 95 dB .*1000 Hz.* is impossible"),
        ("ear,input,500,1000\nR,5,20,25\n", "line 2: '5' is not an input level"),
        ("REAR 65\near,,1000,2000\nR,62,64,75\n", "column 2 has no heading"),
        ("input,500,1000\n65,20,25\n", "line 2: names no ear"),
        ("ear,input,500,1000\nR,65,20,\n", "too few gains for 65 dB"),
        ("ear,input,500,1000\nR,65,20,25\nR,65,20,26\n", "line 3: .*two different gains"),
        ("2cc gain\near,input,500,1000\nR,65,20,25\n", "line 1 speaks of coupler gain"),
    ],
)
def test_doubtful_gains_are_refused_with_their_place_and_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


TWO_ROWS = "{}\ninput,250,1000\n50,5,20\n{}\n65,2,15\n"


@pytest.mark.parametrize(
    ("above", "between", "ears"),
    [
        ("Left ear\nInsertion gain in dB re open ear", "", "left left"),
        ("Left ear\nGain re input", "Re: second visit", "left left"),
        ("Right ear", "Measured as worn", "right right"),
        ("Right ear", "INSERTION GAIN AS MEASURED", "right right"),
        ("Right ear\nTester,AS", "Le patient", "right right"),
        ("Mrs R Lee: left ear", "Checked by R. Smith", "left left"),
        ("Gains of the left ear today", "Right (own aid)", "left right"),
        ("RE", "LE", "right left"),
    ],
)
def test_only_a_title_that_plainly_names_an_ear_changes_it(given, above, between, ears):
    gains_db = given(TWO_ROWS.format(above, between)).gains_db
    assert [cell.ear for cell in gains_db if cell.frequency_hz == 250] == ears.split()


@pytest.mark.parametrize(
    "text",
    [
        TWO_ROWS.format("Gain as worn", ""),
        "Right,250,1000,,Left,250,1000\n65,,,,65,3,16\n",
        TWO_ROWS.format("Right ear", "The patient left early"),
        TWO_ROWS.format("Right ear", "LE own aid"),
        TWO_ROWS.format("Left ear", "OK, right, fine"),
        "Left ear\ninput,250,1000,note\n50,5,20,\n65,2,15,right ear\n",
        "Hz,Gain re 65 dB\n250,2\n1000,15\n",
        TWO_ROWS.format("Right ear", "Both ears"),
        "tester,input,250,1000\nAS,65,2,15\n",
        "note,input,250,1000\nas worn,65,2,15\n",
    ],
)
def test_an_ear_in_doubt_is_never_guessed(given, text):
    with pytest.raises(InputError, match="names no ear"):
        given(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ear,measure,input,250,1000\nright,REAG,65,12,25\n,,80,5,20\n", "line 2 .*REAG"),
        ("REIG\near,is,input,250,1000\nR,,50,5,9\nR,REAG,65,12,25\n,,80,5,20\n", "not plain"),
        ("REAG and REIG\near,input,250,1000\nR,65,12,25\n", "line 1 .*name only"),
        ("REAG\nHz,Right REIG 65\n250,12\n1000,25\n", "line 1 .*REAG.*not plain"),
        ("Hz,Right REAG 65,Left 65\n250,12,3\n1000,25,9\n", "line 1 .*REAG.*not plain"),
        ("Hz,Right 65,REAG peak\n250,12,3\n1000,25,9\n", "line 1 .*REAG.*not plain"),
        ("REAR\near,input,250,8000\nR,50,50,15\n", "line 3: 15 dB SPL .*8000 Hz.* impossible"),
        ("ear,input,250,1000\nR,65,20,85\n", "line 2: 85 dB .*1000 Hz.* impossible as insertion"),
        ("Speechmap, unaided\near,input,250,1000\nR,65,57,52\n", "not insertion gain"),
        ("ear,input,250,1000\nR,65,2,15\n2cc coupler gain\nL,65,12,25\n", "line 3 .*coupler"),
        ("ear,input,250,1000\nR,65,2,15\nAll values are real-ear aided gain\n", "line 3 .*REAG"),
        ("ear,fit,input,250,1000,unit\nR,result,65,2,15,2 cc\n", "line 2 .*coupler"),
    ],
)
def test_a_quantity_in_doubt_or_an_impossible_number_is_refused(given, text, cause):
    with pytest.raises(InputError, match=cause):
        given(text)


@pytest.mark.parametrize(("file", "sheet"), [("gains", "Left REAG"), ("left_reag", "Left")])
def test_a_name_may_say_that_it_is_not_insertion_gain(tmp_path, file, sheet):
    book = openpyxl.Workbook()
    book.active.title = sheet
    for cells in (["input", 250, 1000], [65, 2, 15]):
        book.active.append(cells)
    book.save(tmp_path / f"{file}.xlsx")
    assert list(read_gains(tmp_path / f"{file}.xlsx").gains_db.values()) == [1, 12]


def test_each_block_is_read_under_its_own_header(given):
    gains_db = given("Right,250,1000\n65,2,15\nLeft,500,4000\n65,4,8\n").gains_db
    assert gains_db == {
        ("right", 65, 250): 2,
        ("right", 65, 1000): 15,
        ("left", 65, 500): 4,
        ("left", 65, 4000): 8,
    }


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("ear,input,250,1000,Visit 2\nR,65,2,15,7\n", "column 'Visit 2'"),
        ("ear,input,250,1000\nR,65,2,15\nR,MPO,100,105\n", "line 3"),
        ("ear,input,250,1000\nR,65,2,15\nUnaided gain\nL,65,1,3\n", "line 4: line 3 says"),
        ("ear,,input,250,1000\nR,,65,2,15\nTotal,,65,2,15\n", "line 3"),
        ("Hz,Right 65\n(Hz),(dB)\n250,2\n1000,15\nMean,8.5\n", "line 5"),
        ("Volume,3\near,input,250,1000\nR,65,2,15\n", "line 1"),
        ("Hz,Right 65,Right target 50\n250,2,4\n1000,15,18\n", "'Right target 50'"),
    ],
)
def test_numbers_that_are_not_gains_are_named(given, text, named):
    reading = given(text)
    assert reading.gains_db == {("right", 65, 250): 2, ("right", 65, 1000): 15}
    (skipped,) = reading.skipped
    assert named in skipped


@pytest.mark.parametrize(
    ("above", "between", "cause"),
    [
        ("Gain in 2 cm3", "", "coupler gain"),
        ("HA-1 gain", "", "coupler gain"),
        ("Real-ear SPL", "", "aided response"),
        ("Functional gain", "", "not insertion gain"),
        ("Gain change from last visit", "", "not insertion gain"),
        ("", "Other ear", "names no ear"),
    ],
)
def test_a_title_that_puts_the_gains_in_doubt_is_refused(read, above, between, cause):
    with pytest.raises(InputError, match=cause):
        read(f"{above}\nLeft\ninput,500,2000\n50,10,30\n{between}\n65,5,20\n")


def test_a_row_of_targets_is_not_mixed_with_measured_gains(given):
    text = "ear,type,input,500,2000\nR,target,50,10,30\nR,measured,65,5,20"
    gains = given(text)
    assert list(gains.gains_db.values()) == [5, 20]
    assert gains.skipped[0].startswith("line 2")


# At 250 Hz and 4 kHz the open ear adds 1 and 14 dB, and 65 dB speech has 55.9 and 40.3 dB SPL.
@pytest.mark.parametrize(
    ("text", "assumed"),
    [
        ("ear,measure,input,250,4000\nright,REAG,65,11,34\n", "Aided gain"),
        ("Real-ear aided gain\near,input,250,4000\nR,65,11,34\n", "Aided gain"),
        ("Hz,Right REAR 65\n250,66.9\n4000,74.3 dB SPL\n", "female speech"),
        ("Real-ear response\near,input,250,4000\nR,65,66.9,74.3\n", "female speech"),
        ("ear,input,freq,response\nR,65,250,66.9\nR,65,4000,74.3\n", "female speech"),
        ("Right REAR,250,4000\n65,66.9,74.3\n", "female speech"),
        ("ear,input,freq,REAR (dB SPL)\nR,65,250,66.9\nR,65,4000,74.3\n", "female speech"),
        ("Hz,Right REAG 65,Right REIG 65\n250,11,10\n4000,34,20\n", "Aided gain"),
        ("REIG\nRight,250,4000\n65,10,\nREAG\nRight,250,4000\n65,,34\n", "Aided gain"),
    ],
)
def test_real_ear_values_are_converted_and_the_assumption_is_given(given, text, assumed):
    reading = given(text)
    assert reading.gains_db == {("right", 65, 250): 10, ("right", 65, 4000): 20}
    (caution,) = reading.cautions
    assert assumed in caution


def test_targets_are_read_with_a_caution_and_give_way_to_measurements(given):
    targets = "Target gain\near,input,500,2000\nR,50,10,30\n"
    assert "targets (line 3" in given(targets).cautions[0]
    both = given(f"{targets}Measured\nR,65,5,20\n")
    assert (list(both.gains_db.values()), both.cautions) == ([5, 20], [])
    assert both.skipped == ["line 3: it is a target"]


def curve(gains_db, ear, level):
    return [db for cell, db in sorted(gains_db.items()) if cell[:2] == (ear, level)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("55,10,24\nL,65,8,20\nL,75,5,15", {50: [11, 26], 65: [8, 20], 80: [3.5, 12.5]}),
        ("55,10,24\nL,75,6,14", {50: [11, 26.5], 65: [8, 19], 80: [5, 11.5]}),
        ("40,20,30\nL,65,10,20", {50: [16, 26], 65: [10, 20]}),
        ("65,10,20\nL,70,9,18", {65: [10, 20], 80: [8, 16]}),
        ("60,8,20", {65: [8, 20]}),
    ],
)
def test_other_input_levels_are_converted_and_that_is_said(given, rows, expected):
    read = given(f"ear,input,500,2000\nL,{rows}\n")
    levels = {cell.input_db_spl for cell in read.gains_db}
    assert {level: curve(read.gains_db, "left", level) for level in levels} == expected
    assert "converted" in read.cautions[0]


def test_a_response_is_converted_at_the_level_that_was_played(given):
    read = given("REAR\near,input,250,4000\nR,55,56.9,64.3\nR,75,76.9,84.3\nR,90,99,104\n")
    assert [curve(read.gains_db, "right", level) for level in (50, 65, 80)] == [[10, 20]] * 3
    assert "90 dB input" in read.skipped[0]


@pytest.mark.parametrize(
    "text",
    [
        "REAR for speech at 65 dB SPL\near,250,4000\nright,66.9,74.3\n",
        "Aided response (ISTS 65 dB), 3 May 2026\near,0.25,4\nright,66.9,74.3\n",
        "Input level,65\nHz,Right REAR\n250,66.9\n4000,74.3\n",
        "Insertion gain, 65 dB input\nHz,Right\n250,10\n4000,20\n",
        "Right G65\n250,4000\n10,20\n",
        "REIG 65,250,4000\nright,10,20\n",
        "ear,G65_250,G65_4000\nright,10,20\n",
        ",Right,,Left,\nHz,50,65,50,65\n250,,10,,\n4000,,20,,\n",
        "Own aids (65 dB SPL), right ear: REAR\nFrequency,dB SPL\n250,66.9\n4000,74.3\n",
        ",Right,,Left,\ninput,250,4000,250,4000\n65,10,20,,\n",
        "ear,input,frequency,value\nR,65,250,10\nR,65,4000,20\n",
        "ear,input,freq,gain\nR,65,250,10\n,,4000,20\n",
    ],
)
def test_the_input_level_may_stand_in_a_title_or_a_heading(given, text):
    read = given(text)
    assert read.gains_db == {("right", 65, 250): 10, ("right", 65, 4000): 20}
    assert not read.skipped


@pytest.mark.parametrize("title", ["PTA 55 dB", "Age,65", "Speech at 50 dB and at 80 dB"])
def test_another_number_in_a_title_is_no_input_level(given, title):
    with pytest.raises(InputError, match="no input level"):
        given(f"{title}\near,250,4000\nright,10,20\n")


@pytest.mark.parametrize(
    "text",
    [
        "patient,ear,input,500,1000\nAmber,R,65,6,14\nBirch,L,65,12,27\n",
        "Kürzel,ear,input,500,1000\nAmber,R,65,6,14\n,R,80,oops,9\nBirch,L,65,12,27\n",
        "ear,input,500,1000,dome\nR,65,6,14,open\nL,65,12,27,birch\n",
        "Patient: Amber\near,input,500,1000\nR,65,6,14\nPatient: Birch\nL,65,12,27\n",
        "x,ear,Hz,G65\nAmber,R,500,6\nBirch,L,500,12\nAmber,R,1000,14\nBirch,L,1000,27\n",
    ],
)
def test_rows_that_differ_in_something_unused_are_not_merged(given, text):
    with pytest.raises(InputError, match=r"2 sets of gains.*--which"):
        given(text)
    assert given(text, "birch").gains_db == {("left", 65, 500): 12, ("left", 65, 1000): 27}
    with pytest.raises(InputError, match="no sets of gains that match 'Cedar'"):
        given(text, "Cedar")


@pytest.mark.parametrize("title", ["Audiogram", "Gain for loud sounds"])
def test_a_titles_input_level_ends_at_a_title_that_is_not_understood(given, title):
    read = given(f"REIG at 65 dB\near,250,4000\nR,10,20\n{title}\nL,40,50\n")
    assert list(read.gains_db.values()) == [10, 20]
    assert read.skipped[0].startswith("line 5")


def test_a_gain_far_from_both_neighbours_is_named_and_not_used(given):
    read = given("ear,input,500,1000,2000\nR,65,8,75,20\n")
    assert list(read.gains_db.values()) == [8, 20]
    assert "1000 Hz: a gain of 75 dB" in read.skipped[0]


def test_sheets_are_merged_only_if_their_names_are_understood(tmp_path):
    def book_of(*titles):
        book = openpyxl.Workbook()
        book.active.append(["ear", 500, 1000])
        book.active.append(["right", 40, 45])
        for title, ear in zip(titles, Ear, strict=True):
            for cells in (["ear", "input", 500, 1000], [ear.value, 65, 6, 14]):
                (book[title] if title in book else book.create_sheet(title)).append(cells)
        book.save(tmp_path / "gains.xlsx")
        return tmp_path / "gains.xlsx"

    assert len(read_gains(book_of("Own aid right", "Own aid left")).gains_db) == 4
    with pytest.raises(InputError, match="'sheet visit 1', 'sheet visit 2'"):
        read_gains(book_of("Visit 1", "Visit 2"))


@pytest.mark.parametrize(
    "text",
    [
        ",ear,input,500,1000\n0,R,65,6,14\n1,L,65,12,27\n",
        "patient,ear,input,500,1000\nAmber,R,65,6,14\n,L,65,12,27\n",
        "ear,speech,input,500,1000\nR,average,65,6,14\nL,loud,80,12,27\n",
        "Hz,Right 65,Left 65,Right MPO,SD\n500,6,12,100,1.5\n1000,14,27,100,2.5\n",
    ],
)
def test_a_column_that_tells_no_sets_apart_needs_no_choice(given, text):
    assert sorted(given(text).gains_db.values()) == [6, 12, 14, 27]


def test_each_person_keeps_their_own_targets(given):
    rows = "A,target,R,65,9,19\nA,measured,R,65,6,14\nB,target,R,65,15,30\nB,measured,R,65,12,27"
    read = given(f"who,type,ear,input,500,1000\n{rows}", "B")
    assert [list(each.values()) for each in (read.gains_db, read.targets_db)] == [
        [12, 27],
        [15, 30],
    ]


def test_targets_beside_a_response_are_responses_and_their_faults_bar_nothing(given):
    text = "Hz,Right REAR 65,Right target 65\n250,66.9,68.9\n4000,74.3,{}\n"
    assert list(given(text.format(79.3)).targets_db.values()) == [12, 25]
    faulty = given(text.format(999))
    assert (list(faulty.gains_db.values()), faulty.targets_db) == ([10, 20], {})
    assert "999" in faulty.skipped[-1]


@pytest.mark.parametrize(
    ("rows", "kept"),
    [("L,65,0,0", 2), ("R,50,0,0", 2), ("R,80,0,0", 2), ("L,65,4,9\nL,80,0,0", 6)],
)
def test_a_curve_of_zeros_is_named_unless_compression_explains_it(given, rows, kept):
    read = given(f"ear,input,500,1000\nR,65,16,28\n{rows}\n")
    assert len(read.gains_db) == kept
    assert ["all zeros" in note for note in read.skipped] == [True] * (kept == 2)


def test_numbers_that_may_be_gains_or_levels_are_refused_until_that_is_said(given):
    text = "ear,input,250,4000\nR,65,50.9,50.3\n"
    with pytest.raises(InputError, match=r"may be levels in dB SPL.*--quantity"):
        given(text)
    assert list(given(text, "", Quantity.AIDED_RESPONSE).gains_db.values()) == [-6, -4]
    for told in (given(text, "", Quantity.INSERTION_GAIN), given(f"REIG\n{text}")):
        assert (list(told.gains_db.values()), told.cautions) == ([50.9, 50.3], [])
