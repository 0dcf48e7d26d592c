"""Asks the audiologist for what Tuner cannot see: the earphones and the system volume."""

from PySide6.QtWidgets import QWidget

from tuner.app.station.connection import UnconfirmedError
from tuner.gui.common import dialogs


def ask_to_confirm(parent: QWidget, unconfirmed: UnconfirmedError) -> bool:
    made, route = unconfirmed.calibration, unconfirmed.connection.route
    paragraphs = [
        f"The calibration of {made.date} was made with:",
        f"Earphones: {made.earphone}\nSystem volume: {made.system_volume}",
        "If either is different now, every level is wrong, and so is the patient’s limit.",
        f"The sound now goes to {route}. Calibrate again, and Tuner will watch the volume for you."
        if route
        else "Tuner cannot see them on this output, so it asks before each patient.",
    ]
    heading = "Are the earphones and the volume as calibrated?"
    return dialogs.confirm(parent, heading, "\n\n".join(paragraphs), "Yes, both are the same")
