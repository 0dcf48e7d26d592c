"""The audiologist hears of missed obvious pairs while there is still time to help."""

from tuner.session.trial import Role


def test_the_listen_step_warns_as_soon_as_the_easy_pair_is_missed_twice(app):
    app.reach_first_pair()
    warning = app.page.listen.inattention
    for _ in range(2):
        trial = app.view.session.pending
        assert trial.role is Role.ATTENTION
        assert not warning.isVisible()
        app.answer(1 - trial.expected)
    assert warning.isVisible()
    assert "missed two obvious pairs" in warning.text()
