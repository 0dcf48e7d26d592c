"""A lab's own code, through the real windows."""

from PySide6.QtWidgets import QPlainTextEdit

from tests.audio.processors.devices import GAIN, written
from tuner.app.library.catalogue import Library
from tuner.app.running.view import Stage
from tuner.gui.common.dialogs import Dialog

HANGS = f"""import os, time
{GAIN}
quick = process
def process(*given):
    if os.path.exists("hang"):
        open("hung", "w").close()
        time.sleep(600)
    return quick(*given)
"""


def test_code_is_shown_agreed_to_and_stopped_when_it_hangs(app, pick_file, tmp_path, monkeypatch):
    shown, agreeing, run = [], [False, True, True], Dialog.exec

    def asked(dialog):
        if code := dialog.findChild(QPlainTextEdit):
            shown.append(code.toPlainText())
            return agreeing.pop(0)
        return run(dialog)

    monkeypatch.setattr(Dialog, "exec", asked)
    written(tmp_path)
    pick_file(tmp_path / "own.toml")
    app.click(app.window.tabs[app.window.library])
    for added in (False, True):
        app.click(app.window.library.add_device)
        assert GAIN.strip() in shown[-1]
        assert ("own" in Library(app.store.library_store).devices()) == added

    written(tmp_path, HANGS, keys="time_limit_s = 600")
    app.click(app.window.tabs[app.window.patients])
    app.reach_goal_step()
    app.choose(app.page.goal.custom.subject, "Our own")
    app.click(app.page.goal.levels.review)
    assert "time.sleep" in shown[-1]
    app.click(app.page.next)
    app.accept_level()

    (tmp_path / "hang").touch()
    app.click(app.booth.answers.prefer[0])
    app.until((tmp_path / "hung").exists)
    app.window.controller.pause()
    app.until(lambda: app.view.stage is Stage.PAUSED and not app.view.busy)
    assert "was stopped" in app.view.problem
    assert len(app.view.session.answered_trials) == 1

    (tmp_path / "hung").unlink()
    app.window.controller.go_on()
    app.until((tmp_path / "hung").exists)
    app.window.controller.close()


def test_an_example_is_saved_with_its_code_but_never_over_edited_code(app, pick_file, tmp_path):
    pick_file(tmp_path / "mine.toml")
    save = app.window.library.save_example.menu().actions()[1].trigger
    save()
    assert Library(app.store.library_store).read_device(tmp_path / "mine.toml").code
    (tmp_path / "wiener.py").write_text("edited")
    save()
    assert (tmp_path / "wiener.py").read_text() == "edited"
    assert "is there already" in app.window.notice.text()
