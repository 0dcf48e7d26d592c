"""The preview shows a table's own cells, and the user can say what they are."""

import pytest
from PySide6.QtCore import Qt

from tuner.gui.common.file_preview import TablePreview, WhichOne
from tuner.hearing.audiology.audiogram import Ear, Measure


@pytest.fixture
def load(app, tmp_path):
    """Opens a table that has a bar for each line break, and returns its preview if it has one."""
    app.add_patient()

    def loaded(table):
        (tmp_path / "a.csv").write_text(table.replace("|", "\n"), "utf-8")
        app.page.audiogram.opener.load(tmp_path / "a.csv")
        return shown(app)

    return loaded


def shown(app):
    return next((each for each in app.window.findChildren(TablePreview) if each.isVisible()), None)


def texts(dialog):
    cells = dialog.cells
    return [
        [
            item.text().removesuffix(" ▾") if (item := cells.item(line, place)) else ""
            for place in range(cells.columnCount())
        ]
        for line in range(cells.rowCount())
    ]


def pick(app, dialog, line, place, *path):
    """Clicks a cell, and then chooses from its menu."""
    cells, before = dialog.cells, dialog.preview
    middle = cells.visualRect(cells.model().index(line, place)).center()
    app.qtbot.mouseClick(cells.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    # PySide6 6.8 takes a menu for deleted once nothing refers to its action, so all are kept.
    actions = [cells.menu.menuAction()]
    for text in path:
        actions += [each for each in actions[-1].menu().actions() if each.text() == text]
        assert actions[-1].text() == text
    cells.menu.hide()
    actions[-1].trigger()
    app.until(lambda: dialog.preview is not before)


def levels(app, ear=Ear.RIGHT, measure=Measure.AIR):
    return [p.level_db_hl for p in app.page.current.hearing.audiogram.curve(ear, measure)]


def test_a_clean_file_goes_straight_in_and_the_next_takes_one_press(app, load):
    assert load("ear,500,1000|R,20,25") is None
    dialog = load("UCL|ear,500,1000,notes|R,90,95,<b>x")
    assert texts(dialog) == [
        ["Title, Discomfort", "UCL", "", "", ""],
        ["", "Ear", "500 Hz", "1000 Hz", "Remark"],
        ["Header", "ear", "500", "1000", "notes"],
        ["Right, Discomfort", "R", "90", "95", "<b>x"],
    ]
    app.click(dialog.use)
    assert (levels(app), levels(app, measure=Measure.DISCOMFORT)) == ([20, 25], [90, 95])


def test_an_unknown_title_is_asked_about_once_and_its_answer_holds_for_no_other(app, load, store):
    dialog = load("Amber beengeleiding|ear,500,1000|R,10,15")
    assert not dialog.use.isEnabled()
    assert "Amber beengeleiding" in dialog.question.text()
    next(each for each in dialog.answers.actions() if each.text() == "Bone").trigger()
    app.click(dialog.use)
    assert (levels(app), levels(app, measure=Measure.BONE)) == ([], [10, 15])
    assert "amber" not in str(store.library_store.bodies("corrections")).lower()
    dialog = load("Amber beengeleiding|ear,500,1000|L,20,25")
    assert "earlier file" in dialog.notice.text()
    app.click(dialog.use)
    assert levels(app, Ear.LEFT, Measure.BONE) == [20, 25]
    assert load("ear,500,1000|R,40,45").preview.rows[1] == ["Air, right", "40", "45"]


def test_a_refused_file_is_put_right_and_remembered_until_that_is_undone(app, load):
    dialog = load("toon,een,twee|500,20,30|1000,999,35")
    assert not dialog.use.isEnabled()
    pick(app, dialog, 0, 0, "Header")
    pick(app, dialog, 0, 1, "Frequency")
    pick(app, dialog, 0, 2, "Of which ear", "Right")
    pick(app, dialog, 0, 3, "Of which ear", "Left")
    assert "999 dB HL" in dialog.preview.cautions[0]
    pick(app, dialog, 3, 2, "“999” means not tested")
    app.click(dialog.use)
    assert (levels(app), levels(app, Ear.LEFT)) == ([20], [30, 35])
    dialog = load("toon,een,twee|500,999,50|1000,45,55")
    app.click(dialog.use)
    assert (levels(app), levels(app, Ear.LEFT)) == ([45], [50, 55])
    dialog = load("toon,een,twee|500,60,65|1000,60,65")
    app.click(dialog.forget)
    assert not dialog.use.isEnabled()


def test_a_rows_correction_is_not_applied_to_the_next_patient(app, load):
    dialog = load("ear,500,1000|R,40,45|R,10,15")
    pick(app, dialog, 3, 0, "What was measured", "Bone")
    app.click(dialog.use)
    assert (levels(app), levels(app, measure=Measure.BONE)) == ([40, 45], [10, 15])
    assert load("ear,500,1000|R,40,45|L,10,15").preview.rows[2] == ["Air, left", "10", "15"]


def test_rows_that_differ_are_joined_only_when_the_user_says_so(app, load):
    load("qux,ear,500,1000|Amber,R,20,25|Birch,L,30,35")
    app.type(app.window.findChild(WhichOne).search, "birch")
    app.until(lambda: shown(app))
    dialog = shown(app)
    assert "Amber" not in str(texts(dialog))
    pick(app, dialog, 0, 1, "Ignored")
    app.click(dialog.use)
    assert (levels(app), levels(app, Ear.LEFT)) == ([20, 25], [30, 35])


def test_enter_on_a_label_opens_its_menu_and_does_not_use_the_file(app, load):
    dialog = load("ear,500,1000,SRT|R,20,25,20")
    dialog.cells.setCurrentCell(0, 1)
    app.qtbot.keyClick(dialog.cells, Qt.Key.Key_Return)
    assert dialog.cells.menu.isVisible()
    assert not levels(app)
    dialog.cells.menu.hide()
