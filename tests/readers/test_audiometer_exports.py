import base64
import html
import tracemalloc

import pytest

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.readers.audiograms.file import list_audiograms, read_audiogram
from tuner.readers.tables.notation import threshold_text


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "export").write_text(text, "utf-8")
        return tmp_path / "export"

    return save


def curves(audiogram):
    return [[threshold_text(p) for p in audiogram.curve(Ear.LEFT, m)] for m in Measure]


def elements(**children):
    return "".join(f"<{tag}>{content}</{tag}>" for tag, content in children.items())


HEARD = (500, 55, "Normal")


def noah_curve(output, *points, tag="ToneThresholdAudiogram", **conditions):
    tones = (
        elements(StimulusFrequency=hz, StimulusLevel=level, TonePointStatus=status) + "".join(more)
        for hz, level, status, *more in points
    )
    head = elements(AudMeasurementConditions=elements(StimulusSignalOutput=output, **conditions))
    return elements(**{tag: head + "".join(elements(TonePoints=tone) for tone in tones)})


def noah(*parts):
    namespace = "http://www.himsa.com/Measurement/Audiogram"
    return (
        f'<HIMSAAudiometricStandard xmlns="{namespace}">{"".join(parts)}</HIMSAAudiometricStandard>'
    )


def test_noah_curves_go_where_they_belong_and_masked_points_win(saved):
    text = noah(
        noah_curve("InsertPhoneLeft", (500, 60, "Normal"), MaskingSignalType="NarrowBandNoise"),
        noah_curve(
            "AirConductorLeft",
            (2000, 110, "NoResponse"),
            (500, 45, "Normal"),
            (1000, 50, "Normal"),
            (4000, 0, "DidNotTest"),
        ),
        noah_curve("BoneConductorLeft", (500, 20, "Normal")),
        noah_curve("FreeFieldLeft", (250, 10, "Normal")),
        noah_curve("AirConductorLeft", (250, 10, "Normal"), HearingInstrument_1_Condition="Aided"),
        noah_curve("AirConductorLeft", (500, 95, "Normal"), tag="UncomfortableLevel"),
        noah_curve("AirConductorLeft", (250, 70, "Normal"), tag="MostComfortableLevel"),
    )
    assert curves(read_audiogram(saved(text)).audiogram) == [
        ["60 M", "50", "NR 110"],
        ["20"],
        ["95"],
    ]


def retest(level, status):
    point = elements(AdditionalStimulusLevel=level, AdditionalMaskingPointStatus=status)
    return elements(AdditionalMaskingPoint=point)


@pytest.mark.parametrize(
    ("points", "expected", "left_out"),
    [
        ([(*HEARD, retest(85, "Normal"))], ["85 M"], 0),
        ([(*HEARD, retest(100, "NoResponse"))], ["NR 100 M"], 0),
        ([(500, 100, "NoResponse", retest(85, "Normal"))], ["85 M"], 0),
        ([(*HEARD, retest(85, "DidNotTest"))], ["55"], 1),
        ([HEARD, (500, 85, "Normal", elements(MaskingLevel=0)), (750, 5, "")], ["85 M", "5"], 0),
        ([(*HEARD, elements(MaskingLevel=-32767)), (750, 5, "", retest(9, ""))], ["55", "9 M"], 0),
        ([HEARD, (8000, 60, "Unknown")], ["55 M"], 1),
    ],
)
def test_a_noah_point_has_its_own_masking_and_status(saved, points, expected, left_out):
    curve = noah_curve("AirConductorLeft", *points, MaskingSignalType="NarrowBandNoise")
    reading = read_audiogram(saved(noah(curve)))
    assert (curves(reading.audiogram)[0], len(reading.skipped)) == (expected, left_out)


@pytest.mark.parametrize(
    ("output", "conditions", "reason"),
    [
        ("FreeFieldLeft", {}, "not measured through earphones"),
        ("AirConductorBinaural", {}, "not for one ear"),
        ("AirConductorLeft", {"DeviceSolutions": elements(LeftEarDevice="Implant")}, "aided"),
        ("BoneConductorLeft", {"DeviceSolutions": elements(RightEarDevice="Implant")}, "aided"),
        ("AirConductorLeft", {"HearingInstrument_2_Condition": "Aided"}, "aided"),
        ("AirConductorLeft", {"tag": "UncomfortableLevel", "StimulusdBWeighting": "SPL"}, "dB SPL"),
        ("AirConductorLeft", {"tag": "MostComfortableLevel"}, "MostComfortableLevel"),
    ],
)
def test_a_noah_curve_that_cannot_be_used_is_named(saved, output, conditions, reason):
    unaided = elements(LeftEarDevice="None", RightEarDevice="AcousticHearingAid")
    usable = noah_curve("AirConductorLeft", HEARD, DeviceSolutions=unaided)
    reading = read_audiogram(saved(noah(usable, noah_curve(output, (750, 20, ""), **conditions))))
    assert curves(reading.audiogram) == [["55"], [], []]
    (skipped,) = reading.skipped
    assert reason in skipped


def test_a_point_at_0_hz_is_an_unused_slot(saved):
    reading = read_audiogram(saved(noah(noah_curve("AirConductorLeft", HEARD, (0, 0, "Normal")))))
    assert (curves(reading.audiogram), reading.skipped) == ([["55"], [], []], [])


def test_bone_with_no_side_is_the_better_ears_unless_that_has_its_own(saved):
    text = noah(
        noah_curve("AirConductorRight", (500, 70, ""), (1000, 70, "")),
        noah_curve("AirConductorLeft", (500, 55, ""), (1000, 60, "")),
        noah_curve("BoneConductorBinaural", (500, 20, ""), (1000, 25, "")),
        noah_curve("BoneConductorLeft", (1000, 30, "")),
    )
    reading = read_audiogram(saved(text))
    assert curves(reading.audiogram) == [["55", "60"], ["20", "30"], []]
    assert not reading.audiogram.curve(Ear.RIGHT, Measure.BONE)
    assert "better ear’s (left)" in reading.cautions[0]
    assert "air–bone gap" in reading.cautions[1]


def test_binaural_discomfort_limits_both_ears_and_the_lower_level_is_kept(saved):
    left = noah_curve("InsertPhoneLeft", (500, 90, ""), (750, 70, ""), tag="UncomfortableLevel")
    both = noah_curve(
        "AirConductorBinaural", (500, 75, ""), (750, 80, ""), tag="UncomfortableLevel"
    )
    reading = read_audiogram(saved(noah(left, both)))
    levels = [[p.level_db_hl for p in reading.audiogram.curve(e, Measure.DISCOMFORT)] for e in Ear]
    assert (levels, len(reading.skipped)) == ([[75, 80], [75, 70]], 2)


def test_headphones_and_inserts_that_disagree_are_a_choice(saved):
    phones = noah_curve("AirConductorLeft", HEARD) + noah_curve("AirConductorRight", HEARD)
    path = saved(noah(phones, noah_curve("InsertPhoneLeft", (500, 50, "Normal"))))
    with pytest.raises(InputError, match=r"2 audiograms: .*'headphones', 'inserts'"):
        read_audiogram(path)
    assert curves(read_audiogram(path, "headphones").audiogram)[0] == ["55"]
    inserts = read_audiogram(path, "inserts")
    assert [inserts.audiogram.at(ear, 500).level_db_hl for ear in Ear] == [55, 50]
    assert "AirConductorLeft: the other earphones" in inserts.skipped[0]


@pytest.mark.parametrize(
    "packed", [str, html.escape, lambda t: base64.b64encode(t.encode()).decode()]
)
def test_a_newer_noah_export_is_read_and_an_unreadable_visit_stays_on_offer(saved, packed):
    visits = {
        "2025-01-02": packed(noah(noah_curve("AirConductorLeft", HEARD))),
        "2026-01-02": "AAEC",
    }
    actions = "".join(
        elements(Action=elements(TypeOfData="Audiogram", ActionDate=date, PublicData=data))
        for date, data in visits.items()
    )
    path = saved(elements(Patients=elements(Patient=elements(Actions=actions, PatientNo=12))))
    assert curves(read_audiogram(path, "12 2025-01-02").audiogram)[0] == ["55"]
    with pytest.raises(InputError, match="not Noah XML"):
        read_audiogram(path, "2026-01-02")


def health_audiogram(date, *points):
    tags = (f'<SensitivityPoint frequencyValue="{hz}" frequencyUnit="Hz" {p}/>' for hz, p in points)
    return f'<Audiogram sourceName="Test" startDate="{date} 09:00:00">{"".join(tags)}</Audiogram>'


def test_apple_health_keeps_masking_the_top_of_the_range_and_units(saved):
    audiogram = health_audiogram(
        "2025-05-06",
        (500, 'leftEarValue="22.5" leftEarUnit="dBHL" leftEarClampingRangeUpperBound="85"'),
        (1000, 'leftEarValue="41" leftEarUnit="dBHL" leftEarMasked="YES"'),
        (2000, 'leftEarValue="85" leftEarUnit="dBHL" leftEarClampingRangeUpperBound="85"'),
        (4000, 'leftEarValue="60" leftEarUnit="dBASPL" rightEarValue="18" rightEarUnit="dBHL"'),
    )
    reading = read_audiogram(saved(elements(HealthData=audiogram)))
    assert curves(reading.audiogram)[0] == ["22.5", "41 M", "NR 85"]
    assert [point.level_db_hl for point in reading.audiogram.curve(Ear.RIGHT)] == [18]
    assert reading.skipped == ["Left ear, 4000 Hz: it is in 'dBASPL', not dB HL"]


def test_a_large_health_export_is_never_held_whole(saved):
    """Each audiogram lies across the end of a megabyte, at a different place in it."""
    text = "<!DOCTYPE HealthData [<!ELEMENT Audiogram ANY>]><HealthData>"
    for day in range(1, 25):
        text += '<Record value="1"/>' * 50_000
        text = text.ljust(day * 2**20 - 8 * day)
        text += health_audiogram(
            f"2025-05-{day:02}", (500, f'leftEarValue="{day}" leftEarUnit="dBHL"')
        )
    path = saved(text + "</HealthData>")
    tracemalloc.start()
    file = list_audiograms(path)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [e.read().audiogram.thresholds[0].level_db_hl for e in file] == [*range(1, 25)]
    assert peak_bytes < len(text) / 3


def test_a_noah_export_offers_each_patients_audiograms_without_their_names(saved):
    def patient(number, name, levels):
        actions = elements(Action=elements(ActionDate="2020-01-01", PublicData="<Impedance/>"))
        for date, level in levels.items():
            data = noah(noah_curve("AirConductorLeft", (500, level, "Normal")))
            actions += elements(Action=elements(ActionDate=f"{date}T09:30:00", PublicData=data))
        return elements(Patient=elements(NOAHPatientNumber=number, LastName=name, Actions=actions))

    both = patient(7, "Lee", {"2025-03-02": 30, "2026-03-02": 40})
    both += patient(8, "Ng", {"2026-03-02": 50})
    path = saved(elements(NOAH_Patients_Export=elements(Patient=both)))
    labels = [entry.label for entry in list_audiograms(path)]
    assert labels == ["7 2025-03-02 09:30", "7 2026-03-02 09:30", "8 2026-03-02 09:30"]
    assert curves(read_audiogram(path, "7 2026-03-02").audiogram)[0] == ["40"]
    assert curves(read_audiogram(path, "ng").audiogram)[0] == ["50"]


def test_equinox_reads_only_recorded_curves_and_masked_points_win(saved):
    def measured(conduction, kind, unmasked, masked=(-2147483648, "Undefined")):
        point = elements(Frequency=500, IntensityUT=unmasked[0], StatusUT=unmasked[1])
        point += elements(IntensityMT=masked[0], StatusMT=masked[1])
        tone = elements(Earside="Left", ConductionTypes=conduction, Measurementtype=kind)
        return elements(Measured=elements(Tone=tone + elements(TonePoint=point)))

    recorded = measured("AC", "HL", (45, "Heard"), (60, "Heard"))
    recorded += measured("BC", "HL", (55, "NotHeard")) + measured("AC", "UCL", (95, "Heard"))
    recorded += measured("AC", "MCL", (75, "Heard")) + measured("FF", "HL", (5, "Heard"))
    settings = measured("AC", "HL", (0, "Heard"))
    test = elements(TestName="Tone", Settings=settings, Data=elements(RecordedData=recorded))
    path = saved(elements(SaData=elements(Session=elements(Test=test))))
    assert curves(read_audiogram(path).audiogram) == [["60 M"], ["NR 55"], ["95"]]
    assert [each.split(":")[0] for each in read_audiogram(path).skipped] == [
        "Left AC MCL",
        "Left FF HL",
    ]


LISTENER = '{"audiogram_cfs": [500, 1000], "audiogram_levels_l": [%s]}'


def test_clarity_listeners_are_chosen_by_code(saved):
    path = saved(f'{{"L1": {LISTENER % "10, 20"}, "L2": {LISTENER % "null, 42.5"}}}')
    assert curves(read_audiogram(path, "L2").audiogram)[0] == ["42.5"]


def test_a_clarity_key_that_is_not_understood_is_named(saved):
    reading = read_audiogram(saved(LISTENER[:-1] % "10, 20" + ', "ucl_l": [80, 80]}'))
    assert curves(reading.audiogram) == [["10", "20"], [], []]
    assert reading.skipped == ["ucl_l: it is not part of Clarity's audiogram"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<a>" * 33, "nested over 32 levels"),
        ("[" * 200_000, "nested too deeply"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares XML entities"),
        ("<SaData><Session>", "damaged XML .*line 1"),
        ("<html/>", "is XML of 'html'"),
        (noah(), "has no thresholds"),
        (noah(noah_curve("AirConductorLeft", HEARD, StimulusdBWeighting="SPL")), "is in dB SPL"),
        (noah(noah_curve("AirConductorLeft", (500, 40, "Odd"))), "500 Hz: its status is 'Odd'"),
        ("<HealthData><Record/>", "cut short"),
        ("<HealthData><Record/></HealthData>", "has no thresholds"),
        (LISTENER % "10, [20]", "is not a threshold"),
        ('{"audiogram_levels_l": [10]}', "give a list of frequencies"),
        ('{"L1": ', "damaged JSON"),
        ('{"a": 1}', "not Clarity's"),
        ('{"L1": 1, "L1": 2}', "gives 'L1' twice"),
        (LISTENER % "10", "audiogram_levels_l: give a list of 2 levels"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_export_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_audiogram(saved(text))
