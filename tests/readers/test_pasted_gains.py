import pytest

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.present_gains import Cell
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers.gains.pasted import pasted_gains


def test_bare_numbers_are_pasted_from_the_corner():
    corner = Cell(Ear.RIGHT, 80, 6000)
    assert pasted_gains("1,5\t\r\n3\t4\r\n", corner).changes == {
        corner: 1.5,
        (Ear.RIGHT, 80, 8000): None,
        (Ear.LEFT, 50, 6000): 3,
        (Ear.LEFT, 50, 8000): 4,
    }
    with pytest.raises(InputError, match="do not fit"):
        pasted_gains("1\t2\t3", corner)


def test_a_pasted_table_goes_where_its_headings_say():
    pasted = pasted_gains("\t500\t2000\n65\t10\t30\n", Cell(Ear.LEFT, 80, 8000)).changes
    assert {cell.ear for cell in pasted} == {Ear.LEFT}
    assert {cell[1:]: db for cell, db in pasted.items() if db} == {(65, 500): 10, (65, 2000): 30}


@pytest.mark.parametrize("text", ["50\t5\t20\n65\t2\t15\n", "65\t2\t15"])
def test_pasted_input_levels_are_not_taken_for_gains(text):
    with pytest.raises(InputError, match="looks like input levels"):
        pasted_gains(text, Cell(Ear.RIGHT, 50, 250))


def test_the_chosen_quantity_applies_only_where_none_is_named():
    corner, chosen = Cell(Ear.RIGHT, 80, 250), Quantity.AIDED_RESPONSE
    assert pasted_gains("81.9", corner, chosen).gains_db == {corner: 10}
    assert pasted_gains("REIG\t250\t500\n80\t10\t12", corner, chosen).gains_db[corner] == 10


def test_a_pasted_row_off_the_grid_stays_one_row():
    pasted = pasted_gains("\t750\t2000\n65\t10\t30\n", Cell(Ear.LEFT, 50, 250))
    assert {cell.input_db_spl for cell in pasted.gains_db} == {65}


def test_pasted_rows_of_two_people_are_not_merged():
    text = "who\tear\tinput\t500\t1000\nAmber\tR\t65\t6\t14\nBirch\tL\t65\t12\t27"
    with pytest.raises(InputError, match="'who Amber' and 'who Birch'"):
        pasted_gains(text, Cell(Ear.RIGHT, 50, 250))
