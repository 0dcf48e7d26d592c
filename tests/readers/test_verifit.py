import pytest

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.readers.audiograms.file import read_audiogram
from tuner.readers.gains.file import read_gains

AUDIOGRAM = """<tonethresholdaudiogram ear="{}">
<measurementconditions><transducer>Insert_Generic</transducer><units>{}</units></measurementconditions>
<tonepoint><frequency>500</frequency><value>30.0</value><status>Normal</status></tonepoint>
<tonepoint><frequency>2000</frequency><value>_</value><status>Normal</status></tonepoint>
<tonepoint><frequency>4000</frequency><value>110.0</value><status>NoResponse</status></tonepoint>
</tonethresholdaudiogram>"""
SESSION = f"""<?xml version="1.0"?><?xml-stylesheet type="text/xsl" href="audioscan.xsl"?>
<session date="2026-02-11" ClientID="Lee"><clientdata><lastname>Lee</lastname>
{AUDIOGRAM.format("right", "HL")}{AUDIOGRAM.format("left", "SPL")}</clientdata>
<test name="frequencies"><data xscale="audio">250.0 4000.0 10000.0</data>
<data xscale="12th">235.0 250.0 4000.0</data></test>
<test name="audiometry" side="right" ucl="average"/>
<test name="speechmap" side="right">{{}}<data name="ucl" xscale="audio">95 120 _</data></test>
<test name="recd" coupler_type="awcd"/></session>"""


def data(internal, levels, level="", signal="speech-ists", scale="12th"):
    stimulus = f'stim_level="{level}" stim_type="{signal}"'
    return f'<data internal="map_{internal}" xscale="{scale}" {stimulus}>{levels}</data>'


# At 250 Hz and 4 kHz, 65 dB speech has 56.9 and 54.3 dB SPL in the open ear.
MEDIUM = data("rearspl2", "99 66.9 74.3", "avg65")


@pytest.fixture
def session(tmp_path):
    def saved(*curves):
        (tmp_path / "session.xml").write_text(SESSION.format("".join(curves)))
        return tmp_path / "session.xml"

    return saved


def test_the_audiogram_is_read_without_estimates_or_other_units(session):
    read = read_audiogram(session(MEDIUM))
    points = [
        (p.ear, p.frequency_hz, p.level_db_hl, p.no_response) for p in read.audiogram.thresholds
    ]
    assert points == [(Ear.RIGHT, 500, 30, False), (Ear.RIGHT, 4000, 110, True)]
    assert not read.audiogram.discomfort
    assert "dB HL" in read.skipped[0]


def test_each_target_takes_its_tests_level_and_only_speech_on_the_ear_is_read(session):
    path = session(
        data("rearspl1", "99 76.9 79.3", "loud80"),
        data("rearspl2u", "99 99 99", "avg65"),
        MEDIUM,
        data("rearhl2", "9 9 9", "avg65"),
        data("rearspl4", "99 99 99", signal="mpo"),
        data("sarspl3", "70 70 70", "soft50"),
        data("rear_targetspl2", "68.9 79.3 _", scale="audio"),
    )
    read = read_gains(path)
    assert read.gains_db == {
        ("right", 80, 250): 5,
        ("right", 80, 4000): 10,
        ("right", 65, 250): 10,
        ("right", 65, 4000): 20,
    }
    assert read.targets_db == {("right", 65, 250): 12, ("right", 65, 4000): 25}
    assert ["'mpo'" in read.skipped[0], "test box" in read.skipped[1]] == [True, True]
    assert "Lee" not in repr((read, read_audiogram(path)))


def test_two_tests_at_one_level_need_a_choice(session):
    path = session(MEDIUM, data("rearspl3", "_ 67.9 76.3", "avg65"))
    with pytest.raises(InputError, match=r"test 2', .*test 3'"):
        read_gains(path)
    assert list(read_gains(path, "test 3").gains_db.values()) == [11, 22]


@pytest.mark.parametrize(
    ("curve", "cause"),
    [
        (data("sarspl1", "70 70 70", "avg65"), "no speech map.*test box"),
        (data("rearspl1", "70 70", "avg65"), "test 1: has 2 levels for 3 frequencies"),
    ],
)
def test_a_session_without_a_usable_response_is_refused(session, curve, cause):
    with pytest.raises(InputError, match=cause):
        read_gains(session(curve))
