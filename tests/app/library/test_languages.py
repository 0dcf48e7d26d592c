"""The languages of the patient's window, bundled and the clinic's own."""

import pytest

from tuner.app.library.catalogue import EntryKind, Library, bundled_goals
from tuner.app.library.wording import bundled_translations, left_in_english, load_wording


@pytest.fixture
def library(store):
    return Library(store.library_store)


def add(library, folder, text):
    (file := folder / "wording.toml").write_text(text, "utf-8")
    library.languages.add(file)


@pytest.mark.parametrize("name", ["French", "German", "Spanish"])
def test_a_bundled_language_is_complete_and_asks_the_same_questions(name):
    text, english = bundled_translations()[name], load_wording()
    wording = load_wording(text)
    assert (wording.language, left_in_english(text)) == (name, [])
    assert list(wording.questions) == list(english.questions)
    assert all(wording.asking(each) != each for each in english.questions)
    assert all(wording.asking(goal.question) != goal.question for goal in bundled_goals().values())
    assert [key for key, line in wording if line == getattr(english, key)] == ["format"]
    assert wording.too_loud in wording.introduction
    assert wording.stop in wording.introduction


def test_a_clinic_adds_several_languages_and_none_hides_a_bundled_one(library, tmp_path):
    for name, stop in (("Dutch", "Stoppen"), ("Italian", "Ferma"), ("German", "Halt")):
        add(library, tmp_path, f'language = "{name}"\nstop = "{stop}"')
    names = ("Dutch", "Italian", "German (own)", "German", None)
    stops = [library.wording(name).stop for name in names]
    assert stops == ["Stoppen", "Ferma", "Halt", "Stopp", "Stop"]
    assert "left in English" in library.listing(EntryKind.WORDING)["Dutch"]
    library.library_store.remove(EntryKind.WORDING, "Dutch")
    assert library.wording("Dutch").stop == "Stop"


def test_a_file_of_format_1_is_the_default_and_keeps_its_own_questions(library, tmp_path):
    add(library, tmp_path, 'format = 1\nquestions = ["Was klingt schöner?"]\nstop = "Halt"')
    add(library, tmp_path, 'language = "Dutch"')
    assert (library.wording().stop, library.wording("English").stop) == ("Halt", "Stop")
    assert library.wording().questions == {"Was klingt schöner?": "Was klingt schöner?"}
