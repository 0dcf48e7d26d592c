"""Short tables, and a short way to write what they should give."""

from pathlib import Path

from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.readers.tables.notation import threshold_text

FILES = Path(__file__).with_name("audiogram_tables")
AIR = "air R 20,25; air L 30,35"
UCL = "discomfort R 80,85; discomfort L 70,75"
BONE = "bone R 5,10; bone L 15,20"
BY_EAR = "ear,500,1000|R,20,25|L,30,35"
TESTS = "ear,test,500,1000|R,AC,20,25|L,AC,30,35"


def curves(reading):
    return "; ".join(
        f"{measure.name.lower()} {ear[0].upper()} {','.join(map(threshold_text, curve))}"
        for measure in Measure
        for ear in Ear
        if (curve := reading.audiogram.curve(ear, measure))
    )
