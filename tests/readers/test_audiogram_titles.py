"""A title says what was measured, or is harmless, or is asked about."""

import pytest

from tests.readers.audiogram_cases import AIR, BONE, BY_EAR, TESTS, UCL, curves
from tuner.errors import InputError


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Loudness discomfort levels of 3 March|ear,500,1000|R,80,85|L,70,75", UCL),
        ("Test:,UCL,Unit:,dB HL|ear,500,1000|R,80,85|L,70,75", UCL),
        ("UCL (not thresholds), left and right|ear,500,1000|R,80,85|L,70,75", UCL),
        ("Test,UCL,Visit,2|ear,500,1000|R,80,85|L,70,75", UCL),
        ("UCL,500,1000|R,80,85|L,70,75", UCL),
        ("Bone conduction for patient 7|Clinic A|ear,500,1000|R,5,10|L,15,20", BONE),
        ("Mrs Lee discomfort|ear,500,1000|R,80,85|L,70,75", UCL),
        ("Patient 7 bone|ear,500,1000|R,5,10|L,15,20", BONE),
        ("BC right and left March|ear,500,1000|R,5,10|L,15,20", BONE),
        ("Mastoid|ear,500,1000|R,5,10|L,15,20", BONE),
        ("BC thresholds, Mrs Lee|ear,500,1000|R,5,10|L,15,20", BONE),
        ("Mrs Lee,Conduction,BC|ear,500,1000|R,5,10|L,15,20", BONE),
        ("Uncomfortable loudness, Vancouver, BC|ear,500,1000|R,80,85|L,70,75", UCL),
        ("Note: these are UCLs|ear,500,1000|R,80,85|L,70,75", UCL),
        ("Transducer: B71|ear,500,1000|R,5,10|L,15,20", BONE),
        (f"{BY_EAR}|UCL,dB HL|R,80,85|L,70,75", f"{AIR}; {UCL}"),
        (f"{BY_EAR}|Uncomfortable levels (second visit)|R,80,85|L,70,75", f"{AIR}; {UCL}"),
        (f"{BY_EAR}||UCL|Hz,left,right|500,70,80|1000,75,85", f"{AIR}; {UCL}"),
        (f"{BY_EAR}|UCL,500,1000|R,80,85|L,70,75", f"{AIR}; {UCL}"),
        (f"UCL|ear,500,1000|R,80,85|L,70,75|Thresholds|{BY_EAR}", f"{AIR}; {UCL}"),
        (f"Thresholds and UCL|{TESTS}|R,UCL,80,85|L,UCL,70,75", f"{AIR}; {UCL}"),
        (f"Air and bone conduction|{TESTS}|R,BC,5,10|L,BC,15,20", f"{AIR}; {BONE}"),
        ("Ear,right|Masking,on|Hz,dB|500,20|1000,25", "air R 20 M,25 M"),
        ("Right,500,1000|AC,20,25|BC,5,10", "air R 20,25; bone R 5,10"),
        (f"Qux|{TESTS}", AIR),
        (f"Qux|Air conduction|{BY_EAR}", AIR),
    ],
)
def test_a_title_holds_for_the_levels_below_it(read_table, table, expected):
    assert curves(read_table(table)) == expected


@pytest.mark.parametrize(
    "title",
    [
        "Springfield Speech and Hearing Aid Clinic",
        "UCL Ear Institute",
        "KL Hearing Centre",
        "Audiometer,AC40,Transducer,TDH-39",
        "Mrs Bone audiogram",
        "Audiometer calibrated in dB SPL on 2026-01-02",
        "Thresholds in dB HL (speech at 65 dB SPL)",
        "Note: speech was presented at 65 dB SPL",
        "Room noise 30 dB SPL",
        "Ambient noise: 28 dBA",
        "Name,Mary Bone",
        "Patient: Field",
        "Aided,no",
        "Right = red, Left = blue",
        "AC = air, BC = bone",
        "BC Children's Hospital",
        "SRT: 25 dB",
        "Tymp: A",
        "Reflexes,present",
        "Masking,off",
        "Bone conduction not tested",
        "Notes: bone anchored aid discussed",
        "Unaided thresholds",
        "Pure tone audiogram,,2026-03-02",
        "Audiogram for P1",
        "Hearing thresholds for Ann Lee",
        "3 March 2026",
        "St Mary's Hospital, Audiology Department",
        "Tested by J. Smith",
        "# Exported: 2026-03-02T10:00|# Source: Zürich",
        "sep=,",
    ],
)
def test_a_harmless_title_changes_nothing(read_table, title):
    reading = read_table(f"{title}|{BY_EAR}")
    assert (curves(reading), reading.cautions) == (AIR, [])


def test_a_harmless_title_between_rows_does_not_join_two_people(read_table):
    reading = read_table("Audiogram for P1|ear,500,1000|R,20,25|Audiogram for P2|L,30,35")
    assert curves(reading) == "air R 20,25"
    assert "the title on line 4" in reading.skipped[0]


@pytest.mark.parametrize(
    ("table", "quoted"),
    [
        *(
            (f"Audiogram|{title}|{BY_EAR}", title)
            for title in [
                "Beengeleiding",
                "Maximum bearable level",
                "Maximum loudness",
                "Speech thresholds for P1",
                "Bearable Level Leeds Clinic",
                "Leeds Clinic, BG",
                "Luftleitung mit Hörgerät",
                "Mrs Lee, BC",
                "Patient reports discomfort with loud sounds",
                "骨导",
            ]
        ),
        (f"Name,Ann Lee,Meting,BG|{BY_EAR}", "Meting, BG"),
        ("Knoglen,500,1000|R,20,25|L,30,35", "Knoglen"),
    ],
)
def test_a_title_that_may_name_another_test_is_quoted_until_the_measure_is_given(
    read_table, table, quoted
):
    assert read_table(table).cautions[0].startswith(f"'{quoted}' is not understood")
    told = read_table(table, measure="bone")
    assert (curves(told), told.cautions) == (AIR.replace("air", "bone"), [])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (f"Unit,dB SPL|{BY_EAR}", "dB SPL"),
        (f"Levels in dB SPL|Air conduction|{BY_EAR}", "dB SPL"),
        (f"Note: all levels are in dB SPL|{BY_EAR}", "dB SPL"),
        (f"Aided thresholds (no masking)|{BY_EAR}", "aided"),
        (f"Aided thresholds, left and right|{BY_EAR}", "aided"),
        (f"Audiogram with hearing aids|{BY_EAR}", "aided"),
        (f"Test,Qux|{BY_EAR}", "'Qux' is not understood"),
        (f"Units: dB SL|{BY_EAR}", "not in dB HL"),
        (f"Thresholds (dB re 20 µPa)|{BY_EAR}", "dB SPL"),
        ("Aided|Right ear|Hz,dB|500,20|Left ear thresholds|500,30", "line 6: it holds aided"),
        (f"{BY_EAR}|All levels are in dB SPL", "dB SPL"),
        (f"{BY_EAR}|Note: values in dB SPL", "dB SPL"),
        (f"Thresholds calibrated in dB SPL|{BY_EAR}", "dB SPL"),
        (f"Comment: levels below are aided thresholds|{BY_EAR}", "aided"),
        (f"Hearing aids on|{BY_EAR}", "aided"),
        (f"Cochlear implant thresholds|{BY_EAR}", "aided"),
        (f"Air-bone gap|{BY_EAR}", "differences"),
        (f"Threshold shift from baseline|{BY_EAR}", "differences"),
        (f"Tinnitus matching|{BY_EAR}", "another test"),
        (f"Aided,yes|{BY_EAR}", "aided"),
        (f"Sound-field audiometry, March|{BY_EAR}", "sound-field"),
        (f"Acoustic reflex thresholds|{BY_EAR}", "reflexes"),
    ],
)
def test_a_title_of_another_test_is_refused_with_the_cause(read_table, table, cause):
    with pytest.raises(InputError, match=cause):
        read_table(table)
