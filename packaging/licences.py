"""Gathers the licences of what the self-contained app contains, from the computer that builds it.

Some wheels hold libraries without their licences. Debian's packages of the same libraries supply
those. On other systems, the variable TUNER_LICENCES names the licences of a build made on Debian.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

_HERE = Path(__file__).parent
_DEBIAN_DOCS = Path("/usr/share/doc")
_DEBIAN_TEXTS = Path("/usr/share/common-licenses")
_NOTICE_WORDS = ("licen", "copying", "copyright", "notice", "authors", "sboms")

_INSIDE_WHEELS = {
    "FLAC": "libflac[0-9]*",
    "ICU": "libicu*",
    "LAME": "libmp3lame0",
    "Ogg": "libogg0",
    "OpenSSL": "libssl3*",
    "Opus": "libopus0",
    "PortAudio": "libportaudio2",
    "SQLCipher": "sqlcipher",
    "Vorbis": "libvorbis0a",
    "libsndfile": "libsndfile1",
    "mpg123": "libmpg123-0*",
}
"""These are the libraries that wheels hold with no notice, and Debian's packages of them."""


def gather(sources: Iterable[str], folder: Path) -> None:
    """Fill the folder with the licences of the files that the app was made from."""
    bundled = {Path(source).resolve() for source in sources if Path(source).is_file()}
    _copy(_HERE / "NOTICE.txt", folder / "NOTICE.txt")
    _copy(_HERE.parent / "LICENSE", folder / "Tuner.txt")
    python = Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"))
    _copy(min(python.glob("LICENSE*.txt")), folder / "Python.txt")

    for package in distributions():
        files = {Path(file.locate()).resolve() for file in package.files or ()}
        if files & bundled:
            _copy_notices(package, folder / "packages" / f"{package.name}-{package.version}")
        bundled -= files

    if sys.platform == "linux" and _DEBIAN_TEXTS.is_dir():
        _copy_from_debian(bundled, folder)
    elif other_build := os.environ.get("TUNER_LICENCES"):
        shutil.copytree(Path(other_build, "texts"), folder / "texts")
        for notice in (Path("libraries", f"{library}.txt") for library in _INSIDE_WHEELS):
            _copy(other_build / notice, folder / notice)
    else:
        print("The licences lack the folders 'libraries' and 'texts'. See docs/install.md.")


def _copy_from_debian(bundled: set[Path], folder: Path) -> None:
    shutil.copytree(_DEBIAN_TEXTS, folder / "texts")
    for library, pattern in _INSIDE_WHEELS.items():
        notice = min(_DEBIAN_DOCS.glob(f"{pattern}/copyright"), default=None)
        if notice is None:
            sys.exit(f"The licence of {library} is missing. Install the package {pattern}.")
        _copy(notice, folder / "libraries" / f"{library}.txt")
    of_the_system = [file for file in bundled if file.is_relative_to("/usr/lib")]
    for name in _debian_packages(of_the_system):
        _copy(_DEBIAN_DOCS / name / "copyright", folder / "libraries" / f"{name}.txt")


def _copy_notices(package: Distribution, folder: Path) -> None:
    """Copy a package's metadata, which names its licence and its source, and all its notices."""
    for file in package.files or ():
        is_notice = any(word in str(file).lower() for word in _NOTICE_WORDS)
        if file.name == "METADATA" or (is_notice and file.suffix not in (".py", ".pyc", ".pyi")):
            _copy(Path(file.locate()), folder / file)


def _debian_packages(files: list[Path]) -> set[str]:
    """Return the packages that own the files, and fail if one has no owner."""
    # A package may list under /lib what is now under /usr/lib.
    patterns = [f"*/{file.relative_to('/usr')}" for file in files]
    owners = subprocess.check_output(["dpkg-query", "--search", *patterns], text=True)
    return {line.partition(":")[0] for line in owners.splitlines()}


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
