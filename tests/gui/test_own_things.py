"""A clinic's own devices, recordings, wording and population, through the real windows."""

import re
from pathlib import Path

import pytest

from tests.gui.driving import Driver, pdf_pages
from tests.gui.held_player import HeldPlayer
from tuner.app.running.view import Stage
from tuner.audio.stimuli.sounds import SoundKind
from tuner.gui.pages.appointment import Step
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.present_gains import CELLS
from tuner.readers.gains.file import read_gains
from tuner.session.setup import AidSetup
from tuner.simulation.demo_clinic import open_demo_clinic

ROOT = Path(__file__).parents[2]
DOCS_DEVICE, *_ = re.findall(
    r"```toml\n(.*?)```", (ROOT / "docs/devices.md").read_text("utf-8"), re.S
)
SIX_BANDS = (ROOT / "benchmarks/six-bands.toml").read_text("utf-8")


def add(app, button, path, pick_file):
    pick_file(path)
    app.click(app.window.tabs[app.window.library])
    app.click(button)
    return app.window.notice.text()


def listen_to(app, title):
    app.click(app.window.tabs[app.window.patients])
    app.reach_goal_step()
    app.choose(app.page.goal.custom.subject, title)
    app.click(app.page.next)
    app.accept_level()


@pytest.mark.parametrize(("text", "title"), [(DOCS_DEVICE, "Tilt"), (SIX_BANDS, "Six")], ids=len)
def test_a_device_file_runs_through_screens_report_and_exports(
    app, pick_file, tmp_path, text, title
):
    (file := tmp_path / "device.toml").write_text(text, "utf-8")
    assert add(app, app.window.library.add_device, file, pick_file) == ""
    listen_to(app, title)
    app.prefer_lower(times=5)
    app.finish()
    session = app.view.session
    app.export("evidence", tmp_path / "out.pdf", pick_file)
    app.export("gains", tmp_path / "out.csv", pick_file)
    evidence = pdf_pages(tmp_path / "out.pdf")[2]
    assert all(each.label in evidence for each in AidSetup.of(session.setup).device.controls)
    assert sum(session.estimate.setting.values()) < 0
    reported = session.result.fit.tables[Ear.LEFT].array
    gains_db = read_gains(tmp_path / "out.csv").gains_db
    exported = [gains_db[cell] for cell in CELLS if cell[0] is Ear.LEFT]
    assert exported == pytest.approx(reported.ravel(), abs=0.051)


def test_mistakes_in_a_device_and_a_sound_are_notices(app, pick_file, tmp_path):
    (file := tmp_path / "mine.toml").write_text(SIX_BANDS.replace("jnd = 4", "jnd = 0", 1))
    assert "controls.0.jnd" in add(app, app.window.library.add_device, file, pick_file)
    speech = app.window.library.add_sound[SoundKind.SPEECH]
    assert "mine.toml: is not readable sound" in add(app, speech, file, pick_file)


def test_the_example_recordings_run_to_a_ranked_report(app, pick_file, tmp_path):
    add(app, app.window.library.add_example, None, pick_file)
    listen_to(app, "Noise")
    for _ in range(6):
        first, second = (each["candidate"] for each in app.view.session.pending.options)
        app.answer(int(second > first))
    app.finish()
    app.export("evidence", tmp_path / "out.pdf", pick_file)
    present, *_, last = (each.name for each in app.view.session.setup.topic.subject.candidates)
    page = pdf_pages(tmp_path / "out.pdf")[2].partition("ranking")[2]
    assert page.index(last) < page.index(present)
    assert not app.page.result.saving.exports["gains"].isVisible()


def test_a_translation_reaches_the_patients_window(app, pick_file, tmp_path):
    words = 'questions = ["Was klingt schöner?"]\nprefer_much = "{option} & gut"'
    (file := tmp_path / "de.toml").write_text(words, "utf-8")
    add(app, app.window.library.add_wording, file, pick_file)
    listen_to(app, "Hearing")
    assert app.booth.question.text() == "Was klingt schöner?"
    assert app.booth.answers.prefer_much[1].text() == "B && gut"


def test_a_second_visit_is_shown_beside_the_first(app):
    app.reach_first_pair()
    app.prefer_lower(times=5)
    app.finish()
    app.click(app.page.tabs[Step.GOAL])
    app.click(app.page.next)
    app.until(lambda: app.view and app.view.stage is Stage.INTRODUCTION)
    app.accept_level()
    app.finish()
    app.click(app.page.result.turn)
    app.until(lambda: "side by side" in app.result_text)


def test_a_population_is_shown_exported_and_imported_elsewhere(app, qtbot, pick_file, tmp_path):
    pick_file(tmp_path / "population.json")
    with open_demo_clinic(tmp_path) as demo:
        there = Driver(qtbot, demo, HeldPlayer())
        there.click(there.window.tabs[there.window.population])
        there.until(lambda: there.window.population.savings.isVisible())
        assert "simulated" in there.window.population.summary.text()
        there.click(there.window.population.export)
        there.window.close()

    page = app.window.population
    app.click(app.window.tabs[app.window.population])
    assert "No real patients" in page.summary.text()
    app.click(page.import_)
    app.until(lambda: "Too early" in page.savings.headline.text())
    assert "imported" in page.summary.text()
    app.click(page.remove)
    assert "No real patients" in page.summary.text()
