import openpyxl
import pytest

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.readers.audiograms.file import list_audiograms, read_audiogram
from tuner.readers.tables.notation import parse_threshold, threshold_text

EXPECTED = {("right", 500): 20, ("right", 1000): -5, ("left", 500): 35, ("left", 1000): 42.5}


@pytest.fixture
def read(tmp_path):
    def thresholds(text, encoding="utf-8"):
        path = tmp_path / "loss.csv"
        path.write_bytes(text.encode(encoding))
        return {
            (p.ear, p.frequency_hz): p.level_db_hl
            for p in read_audiogram(path).audiogram.thresholds
        }

    return thresholds


@pytest.mark.parametrize(
    "text",
    [
        "Clinic, 2026\r\n\r\nEar;0,5 kHz;1k\r\nR;20 dB;−5\r\nL;35;42,5\r\n",
        "Hz\tLeft\tRight\n5.00E+02\t35\t20\n1.00E+03\t42.5\t-5\n",
        ',frequency,right,left\n0,500,20,35\n1,"1,000",-5,42.5\n',
        "ear,5.00E+02,1.00E+03\nR,20,-5\nL,35,42.5\n",
        "R500,R1000,L500,L1000\n20,-5,35,42.5\n",
        "freq,right,left,right BC\n500,20,35,5\n1000,-5,42.5,5\n",
        "ear,test name,500,1000\nR,AC,20,-5\nL,AC,35,42.5\nL,AC,35,42.5\n",
        "ear,type,500,1000\nR,air,20,-5\nR,bone,0,0\nL,air,35,42.5\n",
        "ear,500,1000,2000\nright,20,-5,\nleft,35,42.5,n/a\nleft aided,,,15\n",
        "patient,ear,500,1000\nBC-12,right,20,-5\n,left,35,42.5\n",
        "ear,500,1000,notes\nright,20,-5,BC normal\nleft,35,42.5,\n",
        "Hz,right,left\n,dB HL,dB HL\n500,20,35\n1000,-5,42.5\nPTA,7.5,38.75\n",
        "freq,right,left,left masked\n500,20,35,\n1000,-5,30,42.5\n",
        "Right ear\nfreq,threshold\n500,20\n1000,-5\nLeft ear\n500,35\n1000,42.5\n",
    ],
)
def test_tables_as_people_write_them(read, text):
    assert read(text) == EXPECTED


def levels(audiogram):
    return [[point.level_db_hl for point in audiogram.curve(Ear.RIGHT, m)] for m in Measure]


@pytest.mark.parametrize(
    "text",
    [
        "freq,right,right BC,UCL right\n500,40,10,95\n1000,45,15,100\n",
        "ear,test,500,1000\nR,AC,40,45\nR,BC,10,15\nR,UCL,95,100\nR,MCL,70,70\nR,aided,5,5\n",
        "ear,frequency,air,bone,LDL\nR,500,40,10,95\nR,1000,45,15,100\n",
        "ear,500,1000\nR,40,45\nBone conduction\near,500,1000\nR,10,15\nUCL\nR,95,100\n",
    ],
)
def test_bone_and_discomfort_levels_are_kept_apart_from_thresholds(tmp_path, text):
    (tmp_path / "a").write_text(text)
    assert levels(read_audiogram(tmp_path / "a").audiogram) == [[40, 45], [10, 15], [95, 100]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.active.append(["A cover sheet"])
    for title, row in sheets.items():
        sheet = book.create_sheet(title)
        sheet.append(["ear", 500, 1000])
        sheet.append(["right", *row])
    book.save(path)
    return path


def test_sheets_are_curves_of_one_audiogram_or_else_a_choice(tmp_path):
    path = workbook(tmp_path / "misnamed.csv", Sheet2=(40, 45), Bone=(10, 15))
    assert levels(read_audiogram(path).audiogram) == [[40, 45], [10, 15], []]
    path = workbook(path, March=(40, 45), June=(50, 55))
    assert levels(read_audiogram(path, "june").audiogram) == [[50, 55], [], []]


def test_people_are_chosen_by_whole_words_and_their_names_are_never_shown(tmp_path):
    path = tmp_path / "clinic.csv"
    path.write_text(
        "name,date,ear,500,1000\nAnn Lee,2025-01-05,R,10,15\n,2026-01-05,R,20,25\n"
        "Bo Leeson,2026-01-05,R,30,35\nCy,2026-02-01,R,30,oops\n"
    )
    labels = [entry.label for entry in list_audiograms(path)]
    assert labels[:3] == ["Person 1 2025-01-05", "Person 1 2026-01-05", "Person 2 2026-01-05"]
    assert levels(read_audiogram(path, "lee 2026-01-05").audiogram)[0] == [20, 25]
    for which, message in [
        ("lee", "holds 2 audiograms"),
        ("le", "holds no"),
        ("cy", "line 5: 'oops'"),
    ]:
        with pytest.raises(InputError, match=message):
            read_audiogram(path, which)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encodings_that_spreadsheets_save(read, encoding):
    assert read("Fréquence;droite;gauche\n500;20;35\n1000;-5;42,5\n", encoding) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no audiogram was found"),
        ("ear,500,1000\nright,,\n", "has no thresholds"),
        ("ear,500,1000\nright,20,500\n", "line 2: 500 dB HL .* is impossible"),
        ("ear,500,1000\nright,20,2O\n", "line 2: '2O' .* is not a threshold"),
        ("ear,500,1000\nright,20,42,5\n", "line 2: has more cells"),
        ("ear,500,1000\nboth,20,25\n", "line 2: 'both' is not an ear"),
        ("ear,500,1000\nR,20,25\nR,20,30\n", "line 3: .* two different air thresholds at 1000"),
        ("id,ear,500,1000\na,R,20,25\nb,L,20,30\n", "holds 2 audiograms"),
        ("freq,right,left old\n250,20,\n500,20,35 dB\n", "line 1: .*'left old'"),
        ("ear,500,,2000\nright,20,25,30\n", "line 1: column 3 has no heading"),
        pytest.param("1\n" * 200_001, "has over 200,000 lines", id="long"),
        pytest.param("1," * 500, "has over .* 500 columns", id="wide"),
        pytest.param("1" * (20 * 2**20 + 1), "is larger than 20 MB", id="large"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_place_and_cause(read, text, message):
    with pytest.raises(InputError, match=rf"loss\.csv: {message}"):
        read(text)


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("NR", "NR 120"),
        (">100", "NR 100"),
        ("95 dB HL (NR)", "NR 95"),
        ("-10", "-10"),
        ("-", ""),
        ("45m", "45 M"),
        ("NR 70 M", "NR 70 M"),
    ],
)
def test_a_typed_threshold_reads_back_in_one_spelling(typed, text):
    assert threshold_text(parse_threshold(typed, Ear.LEFT, 1000)) == text


def test_bone_thresholds_alone_are_not_enough_for_a_fitting(tmp_path):
    (tmp_path / "loss.csv").write_text("Bone conduction\near,500,1000\nright,20,25\n")
    with pytest.raises(InputError, match="has no thresholds by air"):
        read_audiogram(tmp_path / "loss.csv").require_air()


@pytest.mark.parametrize("level", ["10²", "5¹", "5①", "45,⁵"])
def test_a_footnotes_mark_is_not_read_as_one_more_digit(read, level):
    with pytest.raises(InputError, match=r"line 2: .* is not a threshold"):
        read(f"ear;500;1000\nright;20;{level}\n")


@pytest.mark.parametrize("name", ["José Muñoz", "王秀英", "Иванов"])
def test_a_name_in_utf_8_is_not_taken_for_another_encoding(tmp_path, name):
    (path := tmp_path / "loss.csv").write_text(
        f"name,ear,500,1000\n{name},right,30,40\n{name},left,30,40\n", "utf-8"
    )
    assert [listed.name for listed in list_audiograms(path)] == [name]
