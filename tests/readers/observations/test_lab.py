"""A fit of Tuner's own table is of one kind of listener, and says which goals it pools."""

import pytest

from tuner.errors import InputError
from tuner.readers.observations.choices import ChoiceTable

HEADER = "subject,trial,option,chosen,listener,calibration,format,goal,bass,speed"


@pytest.fixture
def table(tmp_path):
    """Writes a trial for each person, who is given with their kind, their goal and a feature."""

    def written(*people):
        rows = [HEADER]
        for subject, listener, goal, feature in map(str.split, people):
            for option, chosen in (("A", 1), ("B", 0)):
                values = f"{chosen},0" if feature == "bass" else f"0,{chosen}"
                rows.append(f"{subject},1,{option},{chosen},{listener},no,1,{goal},{values}")
        (tmp_path / "lab.csv").write_text("\n".join(rows).replace(",custom,", ",,"))
        return tmp_path / "lab.csv"

    return written


def test_simulated_listeners_are_neither_fitted_nor_scored_among_real_ones(table):
    path = table("Ann real clarity bass", "Bot simulated noise bass")
    read = ChoiceTable.read(path)
    assert (list(read.people), read.left_out) == (["Ann"], {"rows of simulated listeners": 2})
    assert not read.account.is_simulated
    assert list(read.read_alike(path).people) == ["Ann"]


def test_simulated_listeners_alone_are_called_simulated(table):
    account = ChoiceTable.read(table("Bot simulated clarity bass")).account
    assert (account.is_simulated, account.notes) == (True, ["All these listeners are simulated."])


@pytest.mark.parametrize(
    ("columns", "people"),
    [
        ({"goal": "Noise"}, ["Bo"]),
        ({"goal": "none, noise"}, ["Bo", "Cy"]),
        ({"ignored": "goal"}, ["Ann", "Bo", "Cy"]),
    ],
)
def test_the_goals_that_are_pooled_are_named_and_can_be_chosen(table, columns, people):
    path = table("Ann real clarity bass", "Bo real noise bass", "Cy real custom speed")
    assert "The goals clarity, noise, none are pooled" in ChoiceTable.read(path).account.notes[0]
    chosen = ChoiceTable.read(path, columns=columns)
    assert (list(chosen.people), chosen.account.notes) == (people, [])


def test_a_mistyped_goal_is_refused(table):
    path = table("Ann real clarity bass", "Bo real pumping speed")
    with pytest.raises(InputError, match="no goal 'claritty': choose from clarity, pumping"):
        ChoiceTable.read(path, columns={"goal": "claritty"})
