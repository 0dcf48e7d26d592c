"""The system's keyring, which may remember a store's passphrase under the store's path.

Each system's keyring fails with errors of its own, and none of them may keep Tuner from opening.
The library is slow to import, so a clinic with no passphrase never loads it.
"""

import os
from contextlib import suppress
from pathlib import Path

_SERVICE = "Tuner"


def recall(folder: Path) -> str | None:
    import keyring

    with suppress(Exception):
        return keyring.get_password(_SERVICE, os.path.realpath(folder))
    return None


def keep(folder: Path, passphrase: str | None) -> bool:
    """Remember the passphrase, or forget it if there is none. Return false if one was not taken."""
    import keyring

    with suppress(Exception):
        if passphrase:
            keyring.set_password(_SERVICE, os.path.realpath(folder), passphrase)
        else:
            keyring.delete_password(_SERVICE, os.path.realpath(folder))
    return not passphrase or recall(folder) == passphrase
