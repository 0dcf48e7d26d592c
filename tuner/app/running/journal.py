"""The journal commits a running session's events, and publishes the views that show them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tuner.app.running.view import SessionView, Sounding
from tuner.errors import DiskError
from tuner.hearing.dsp.output_stage import LimitedSound
from tuner.session import events as ev
from tuner.session.state import Session
from tuner.storage.store import BINDING_EVENTS, Store


class Journal:
    """An event is committed before any view shows it."""

    def __init__(self, store: Store, view: SessionView) -> None:
        self._store = store
        self.view = view
        self.observer: Callable[[SessionView], None] = lambda view: None

    @property
    def session(self) -> Session:
        return self.view.session

    def commit(self, event: ev.Event) -> None:
        try:
            self.amend(stored=self._store.append(self.view.stored, event))
        except DiskError:
            if isinstance(event, BINDING_EVENTS):
                self.amend(stored=self._store.stored_session(self.view.stored.id))
            raise

    def amend(self, **changes: Any) -> None:
        """Change the view, but leave it to be published with the next change."""
        self.view = replace(self.view, **changes)

    def show(self, **changes: Any) -> None:
        self.amend(**changes)
        self.observer(self.view)

    def show_sounding(self, option: int | None, sound: LimitedSound | None) -> None:
        self.show(sounding=Sounding(option, sound.seconds, sound.readings) if sound else None)
