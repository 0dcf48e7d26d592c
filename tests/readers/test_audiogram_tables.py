"""Every level in a table is read as what the table says it is, or is named as left out."""

import re

import pytest

from tests.readers.audiogram_cases import AIR, BONE, BY_EAR, FILES, TESTS, UCL, curves
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "ucl-joined-heading.csv",
            "air R 15,20,35,45; air L 20,25,30,40; "
            "discomfort R 80,75,75,70; discomfort L 75,75,70,70",
        ),
        ("ucl-long-label.csv", "discomfort R 90,95; discomfort L 90,95"),
        ("ucl-title-2cells.csv", "discomfort R 90,95,100; discomfort L 90,95,100"),
        ("ucl-no-ear.csv", f"{AIR}; discomfort R 75,75; discomfort L 75,75"),
        ("bone-in-preamble.csv", "bone R 10,15; bone L 20,25"),
        ("nr-column.csv", "air R 60,80,NR 100"),
        ("two-row-header.csv", "air R 40,45; air L 60,65; bone R 20,25; bone L 30,35"),
        ("merged-header.xlsx", "air R 20,30,40; air L 50,60,70"),
        # Joined headings.
        (
            "ACR500,acl500,RBC500,lucl500|20,30,5,70",
            "air R 20; air L 30; bone R 5; discomfort L 70",
        ),
        ("R1k,LDLR1K,uclLeft1000Hz|20,80,70", "air R 20; discomfort R 80; discomfort L 70"),
        ("Hz,RightEar,leftear,ULLR,ULLL|500,20,30,80,70|1000,25,35,85,75", f"{AIR}; {UCL}"),
        (f"{BY_EAR}|Tested by J. Smith", AIR),
        ("Audiometer,AC40,Phones,TDH-39|,500,1000|R,20,25|L,30,35", AIR),
        # Labels and flags.
        (f"{TESTS}|both,UCL,70,75", f"{AIR}; discomfort R 70,75; discomfort L 70,75"),
        (f"{TESTS}|,UCL,70,75", f"{AIR}; discomfort R 70,75; discomfort L 70,75"),
        ("ear,test,500,1000|R,AC,20,25|,UCL,80,85|L,AC,30,35|,UCL,70,75", f"{AIR}; {UCL}"),
        ("test,ear,500,1000|AC,R,20,25|,L,30,35|UCL,R,80,85|,L,70,75", f"{AIR}; {UCL}"),
        ("ear,what,500,1000|R,,20,25|R,UCL,80,85|L,,30,35|L,UCL,70,75", f"{AIR}; {UCL}"),
        (",500,1000|Right AC,20,25|Left AC,30,35|Right UCL,80,85|Left UCL,70,75", f"{AIR}; {UCL}"),
        ("ear,type,transducer,500,1000|R,mixed,TDH-39,20,25|L,normal,ER-3A,30,35", AIR),
        ("Nr.,ear,500,1000,tymp,bone|1,R,20,25,As,not tested|2,L,30,35,Ad,not tested", AIR),
        ("ear,Hz,air,bone|R,500,20,0|R,1000,25,1", "air R 20,25; bone R 0,1"),
        ("ear,250,500,1k,2k|R,0,0,45,70|L,5,0,10,0", "air R 0,0,45,70; air L 5,0,10,0"),
        ("Hz,right,left,BC|500,20,30,5|1000,25,35,10", f"{AIR}; bone R 5,10"),
        ("ear,Hz,dB,qux|R,500,20,1.2|R,1000,25,1.4|L,500,30,1.1|L,1000,35,0.9", AIR),
        ("ear,125,250|R,125,125|L,130,125", "air R 125,125; air L 130,125"),
        ("ear,test_id,500,1000|R,A/C,20,25|R,U.C.L.,80,85", "air R 20,25; discomfort R 80,85"),
        ("Hz,right,UCL,left,UCL|500,20,80,30,70|1000,25,85,35,75", f"{AIR}; {UCL}"),
        ("Hz,right,UCL left and right|500,20,75", "air R 20; discomfort R 75; discomfort L 75"),
        ("ear,Hz,NR,dB|R,500,0,20|R,1000,1,95", "air R 20,NR 95"),
        ("ear,Hz,dB,is_no_response|R,500,95,1", "air R NR 95"),
        ("ear,Hz,dB,response|R,500,20,present|R,1000,95,absent", "air R 20,NR 95"),
        ("Right ear|500,1000|20 dB,15 dB|Left ear|10 dB,5 M", "air R 20,15; air L 10,5 M"),
        ("id,age,ear,Hz,dB,NR|7,70,R,500,20,0|8,80,R,500,,0", "air R 20"),
        ("tester,hand,ear,500,1000|BC,R,R,20,25|BC,R,L,30,35", AIR),
        ("ear,Hz,dB,masked,NR|R,500,20,TRUE,no|R,1000,,FALSE,yes", "air R 20 M,NR 120"),
        ("ear,Hz,dB,response|R,500,20,yes|R,1000,95,no", "air R 20,NR 95"),
        ("ear,Hz,dB,status|R,500,20,Normal|R,1000,95,NoResponse", "air R 20,NR 95"),
        ("ear,Hz,dB,is_bone|R,500,20,0|R,500,5,1", "air R 20; bone R 5"),
        ("Hz,right,right NR,left,left NR|500,20,,30,x", "air R 20; air L NR 30"),
        ("R500,R500_NR,R1000,R1000_NR|20,0,95,1", "air R 20,NR 95"),
        ("Hz,right,right BC|500,20,0|1000,25,0", "air R 20,25; bone R 0,0"),
        # Headings that span.
        ("freq,right,,left,|,AC,BC,AC,BC|500,20,5,30,15|1000,25,10,35,20", f"{AIR}; {BONE}"),
        (",Air,,UCL,|Hz,R,L,R,L|500,20,30,80,70|1000,25,35,85,75", f"{AIR}; {UCL}"),
        (",,,UCL,|Hz,R,L,R,L|500,20,30,80,70|1000,25,35,85,75", f"{AIR}; {UCL}"),
        ("Right,,Left,|0.5k,1k,0.5k,1k|20,25,30,35", AIR),
        ("Right ear,,Left ear,|Hz,dB,Hz,dB|500,20,1000,35|1000,25,500,30", AIR),
        (",500,,1000,|id,R,L,R,L|7,20,30,25,35", AIR),
        ("ear,500,,1000,|,AC,BC,AC,BC|R,20,5,25,10|L,30,15,35,20", f"{AIR}; {BONE}"),
        (
            ",Right,,,,Left,,,|,AC,,UCL,,AC,,UCL,|id,500,1000,500,1000,500,1000,500,1000"
            "|7,20,25,80,85,30,35,70,75",
            f"{AIR}; {UCL}",
        ),
        (
            ",Thresholds,,UCL,|ear,500,1000,2000,4000|R,20,25,80,85",
            "air R 20,25; discomfort R 80,85",
        ),
        (",,Right,,Left|id,500,1000,500,1000|7,20,25,30,35", AIR),
        (",,Right,,Left|id,0.5,1,0.5,1|7,20,25,30,35", AIR),
        (",,Air,,Bone|ear,500,1k,500,1k|R,20,25,5,10|L,30,35,15,20", f"{AIR}; {BONE}"),
        (",Left,,Right,|BC,AC,BC,AC,Hz|15,30,5,20,500|20,35,10,25,1000", f"{AIR}; {BONE}"),
        (",Bone conduction,|ear,500,1000|R,5,10|L,15,20", BONE),
        # Quotes.
        ('ear,500,1000,notes|R,20,25,"two|lines, one note"|L,30,35,5" tube', AIR),
        ('ear,500,1000,notes|R,20,25,|L,30,35,"unclosed at the end', AIR),
    ],
)
def test_levels_are_read_as_what_the_table_says(read_table, table, expected):
    assert curves(read_table(table)) == expected


@pytest.mark.parametrize(
    ("table", "expected", "named"),
    [
        ("unknown-test.csv", "air R 20,25", "line 3: it holds acoustic reflexes"),
        ("with-reflexes.csv", "air R 15,20,30,45; air L 20,25,35,50", "'REFLEX_LE_1000'"),
        ("with-reflexes.csv", "air R 15,20,30,45; air L 20,25,35,50", "'MTX1_R_R'"),
        ("with-reflexes.csv", "air R 15,20,30,45; air L 20,25,35,50", "'TPP_RE'"),
        ("ear,test,500,1000|R,AC,20,25|L,Qux,90,95", "air R 20,25", "line 3: 'Qux' is not"),
        ("ear,kind,500,1000|R,AC,20,25|L,Qux,90,95", "air R 20,25", "line 3: 'Qux' is not"),
        ("ear,type,500,1000|R,,20,25|L,Qux,90,95", "air R 20,25", "line 3: 'Qux' is not"),
        ("ear,test,500,1000|R,AC,20,25|L,2,90,95", "air R 20,25", "line 3: '2' is not"),
        ("ear,500,1000|R,20,25|left qux,90,95", "air R 20,25", "line 3: 'left qux' is not"),
        ("ear,500,1000|R,20,25|Qux|L,90,95", "air R 20,25", "title on line 3"),
        ("ear,unit,500,1000|R,dB HL,20,25|L,dB SPL,40,45", "air R 20,25", "line 3: .* dB SPL"),
        ("ear,aided,500,1000|R,no,20,25|L,yes,10,15", "air R 20,25", "line 3: .* aided"),
        (f"{TESTS}|,BC,5,10", AIR, "line 4: .* names no ear"),
        (f"{TESTS}|R,,5,10", AIR, "line 4: its test is not named"),
        (f"{BY_EAR}|Aided|R,5,10", AIR, "line 5: .* aided"),
        (f"{BY_EAR}|PTA,22,32", AIR, "line 4: it is not a row of levels"),
        (f"UCL: 100 dB|{BY_EAR}", AIR, "line 1: it is not a row of levels"),
        ("id,R500,R1000|7,20,25|Total,20,25", "air R 20,25", "line 3: it is not a row of levels"),
        ("ear,what,500,1000|R,Threshold,20,25|L,Qux,90,95", "air R 20,25", "line 3: 'Qux' is not"),
        ("ear,500,notes|R,20,|L,90,UCL only measured today", "air R 20", "line 3: 'UCL only"),
        (f"{TESTS}|R,B,5,10", AIR, "line 4: 'B' is not"),
        (f"{TESTS}|R,Loudness level,90,90", AIR, "line 4: .* loudness"),
        (f"SRT,25,35|{BY_EAR}", AIR, "line 1: it is not a row of levels"),
        ("Hz,right,left,UCL (dB SPL)|500,20,30,90|1000,25,35,90", AIR, "UCL.* dB SPL"),
        (
            "Clinic|Hz,right,left,UCL dB SPL|500,20,30,90|1000,25,35,90",
            AIR,
            "UCL.* in dB HL$",
        ),
        ("Hz,right,left,left qux|500,20,30,90|1000,25,35,90", AIR, "'left qux' is not"),
        ("R500,R1000,L500,L1000,PTA4_R|20,25,30,35,22", AIR, "PTA4_R.* averages"),
        ("ear,500,1000,2000|R,(10),20,25", "air R 20,25", r"line 2: '\(10\)' .* may be negative"),
        ("ear,500,1000,qux|R,20,25,BG", "air R 20,25", "column 'qux': it is not understood"),
        ("ear,th_500,th_1k,bc_500|R,30,45,25", "bone R 25", "'th_1k'.*--column air=th"),
        # Zeros that only fill a cell.
        ("ear,test,2k,4k,8k|R,AC,50,70,75|R,BC,5,10,0", "air R 50,70,75; bone R 5,10", "8000 Hz"),
        ("ear,test,250,500|R,AC,40,45|R,BC,0,40", "air R 40,45; bone R 40", r"0 \(bone.* 250 Hz"),
        ("ear,test,500,1k,2k|R,AC,20,25,|R,BC,0,0,0", "air R 20,25", r"line 3: 0 \(bone"),
        ("ear,test,500,1k|R,AC,20,25|R,UCL,90,0", "air R 20,25; discomfort R 90", "discomfort"),
        ("ear,2k,3k,4k,6k,8k|R,45,0,60,0,0", "air R 45,60", r"0 \(air, right ear, 3000 Hz"),
        (
            "R500,R1k,R AC 500 masked,R AC 1k masked|5,60,0,0",
            "air R 5,60",
            "masked air, right ear, 500",
        ),
        ("R500,R1k,R AC 500 masked,R AC 1k masked|20,25,0,45", "air R 20,45 M", "masked air"),
        ("ear,500,1000,SRT|R,20,25,20|L,30,35,30", AIR, "column 'SRT'"),
    ],
)
def test_what_is_left_out_is_named(read_table, table, expected, named):
    reading = read_table(table)
    assert curves(reading) == expected
    assert any(re.search(named, text) for text in reading.skipped), reading.skipped


@pytest.mark.parametrize("table", [BY_EAR, TESTS, "ucl-joined-heading.csv", "nr-column.csv"])
def test_nothing_is_named_where_all_was_read(read_table, table):
    assert read_table(table).skipped == []


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("formula-uncached.xlsx", "line 2: .* open the file in a spreadsheet and save it"),
        ("unclosed-quote-ucl.csv", "line 3: a quote is not closed"),
        ('ear,test,500,notes|R,AC,20,"a|R,UCL,70,|L,AC,20,b"', "line 2: a quote is not closed"),
        ("id,right,left|7,20,20|8,15,10", "no audiogram was found"),
        ("Hz,right,left|,dB SPL,dB SPL|500,20,30", "dB SPL"),
        ("ear,Hz,dB SPL|R,500,20", "dB SPL"),
        ("Hz,right,right UCL qux|500,20,80", "label discomfort levels with 'UCL' alone"),
        ("ear,Hz,dB,NR|R,500,20,maybe", "'maybe' under 'NR' is not yes or no"),
        ("ear,500,1000,NR|R,20,100,1", "unclear which level 'NR' marks"),
        ("ear,500,1000|R,20,25|L,200,500", "line 3: 200 dB HL"),
        ("ear,500,1000|R,20,25|L,250,500|R,20,25", "line 3: 250 dB HL"),
        ("ear,500,1000|R,20,25|L,x,y", "line 3: 'x'"),
        pytest.param(f"ear,500,1000|R,20,{'1' * 100_000}x", "not a threshold", id="digits"),
        pytest.param(f"ear,500,1000|R,20,1{' ' * 100_000}x", "not a threshold", id="spaces"),
        pytest.param(BY_EAR + "|x,right" * 2_001, "2,000 rows of headings", id="headings"),
        pytest.param("ear" + ",500" * 20_000, "500 columns", id="columns"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_with_the_cause(read_table, table, cause):
    with pytest.raises(InputError, match=cause):
        read_table(table)


@pytest.mark.parametrize(
    ("table", "which", "expected"),
    [
        ("nhanes.csv", "900001", "air R 15,20,30,40,50,60,NR 120; air L 20,25,35,45,55,70"),
        ("nhanes.csv", "900002", "air R 5,10,10,15,20,25,30; air L 10,10,15,15,25,30,35"),
        ("SEQN,AUXU500R,AUXU2KR,AUXR2KR|7.0,5.397605e-79,666.0,5|8.0,,,", "7", "air R 0,NR 120"),
        ("no-code-column.csv", "2", "air R 35,45,65; air L 40,50,60"),
        ("name,year,R500,R1k|Cy,2021,10,15|Cy,2025,20,25", "2025", "air R 20,25"),
        ("qux,ear,500,1000|2021,R,5,5|,L,5,5|2025,R,20,25|,L,30,35", "2025", AIR),
        (",sex,pid,R500,R1k|0,F,2,10,15|1,M,207,20,25", "207", "air R 20,25"),
        (",sex,pid,R500,R1k|0,F,2,10,15|1,M,207,20,25", "person 2", "air R 20,25"),
        ("pid,ear,Hz,dB|4,R,500,5|9,R,500,20|4,R,1k,5|9,R,1k,25", "9", "air R 20,25"),
        ("Patient: 7|ear,500,1000|L,5,10|Patient: 8|R,20,25", "8", "air R 20,25"),
        ("bar-in-text.csv", "2", "air R 45,70; air L 15,30"),
    ],
)
def test_a_row_for_each_person(read_table, table, which, expected):
    assert curves(read_table(table, which)) == expected


@pytest.mark.parametrize(
    "table",
    [
        "qux,ear,500,1000|Amber,R,20,25|Birch,L,30,35",
        "id,qux,ear,500,1000|7,2021,R,20,25|7,2025,L,30,35",
        "qux,ear,Hz,dB|1,R,500,20|1,R,1000,25|2,L,500,30|2,L,1000,35",
    ],
)
def test_rows_that_differ_in_an_unused_column_are_merged_only_when_asked(read_table, table):
    with pytest.raises(InputError, match=r"holds 2 audiograms.* --column ignored=qux") as refusal:
        read_table(table)
    assert "Amber" not in str(refusal.value)
    assert curves(read_table(table, columns=["ignored=qux"])) == AIR


@pytest.mark.parametrize(
    ("table", "measure", "columns", "expected"),
    [
        ("ear,th_500,th_1k,bc_500|R,20,25,5", "air", [], "air R 20,25; bone R 5"),
        ("ear,th_500,th_1k,bc_500|R,20,25,5", "", ["air=th"], "air R 20,25; bone R 5"),
        ("Date: 1|ear,500,1000|R,20,25|Date: 2|L,30,35", "", ["ignored=Date"], AIR),
        ("ear,500,1k,th_2k|R,20,25,90", "air", [], "air R 20,25"),
        ("Test: Qux|ear,500,1000|R,80,85|L,70,75", "Discomfort", [], UCL),
        (f"{BY_EAR}|Qux|R,5,10|L,15,20", "", ["bone=qux"], f"{AIR}; {BONE}"),
        ("toon,a,b|500,20,30|1000,25,35", "", ["frequency=toon", "right=a", "left=b"], AIR),
        ("ear,Hz,drempel|R,500,20|R,1000,999", "", ["level=drempel", "untested=999"], "air R 20"),
        (
            "ear,soort,500,1000|R,LG,20,25|R,BG,5,10",
            "",
            ["measure=soort", "air=LG", "bone=BG"],
            "air R 20,25; bone R 5,10",
        ),
    ],
)
def test_the_user_says_what_is_not_understood(read_table, table, measure, columns, expected):
    assert curves(read_table(table, "", measure, columns)) == expected


@pytest.mark.parametrize(
    ("table", "measure", "columns", "cause"),
    [
        (f"UCL|{BY_EAR}", "air", [], "has no air thresholds: --measure holds only"),
        (f"Qux|Aided|{BY_EAR}", "air", [], "aided"),
        (f"Aided|{BY_EAR}", "", ["air=500"], "aided"),
        ("Aided|ear,test,500|R,Qux,20", "", ["air=Qux"], "aided"),
        (BY_EAR, "", ["person=pid"], "has no column 'pid': its headings are ear, 500, 1000"),
        (BY_EAR, "", ["colour=ear"], "no role 'colour'"),
        (BY_EAR, "skin", [], "choose from air, bone, discomfort"),
    ],
)
def test_flags_that_do_not_fit_the_file_are_refused(read_table, table, measure, columns, cause):
    with pytest.raises(InputError, match=cause):
        read_table(table, "", measure, columns)


def test_an_ear_of_zeros_is_named_and_no_referral_rests_on_it(read_table):
    reading = read_table("ear,500,1000,2000|R,0,0,0|L,50,55,60")
    assert reading.cautions == ["Right ear: every threshold is 0. Check that it was tested."]


def test_what_nhanes_did_not_obtain_is_named_and_so_are_its_retests(read_table):
    assert sorted(read_table("nhanes.csv", "900001").skipped) == [
        "column 'AUXU1K2L': it holds a retest, and the first test is read",
        "column 'AUXU1K2R': it holds a retest, and the first test is read",
        "line 2: no level was obtained (left ear, 6000 Hz)",
    ]


def test_a_survey_of_many_people_opens(read_table):
    header, row, _ = (FILES / "nhanes.csv").read_text().splitlines()
    rows = (f"{n},{n % 100},{row.split(',', 2)[2]}" for n in range(5_000))
    untested = (f"{n},,,,,,,,,,,,,,,,,3" for n in range(5_000, 6_000))
    assert (
        read_table("|".join([f"{header},AUAEXSTS", *rows, *untested]), "4042")
        .audiogram.at(Ear.RIGHT, 1000)
        .level_db_hl
        == 42
    )
