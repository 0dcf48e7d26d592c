"""A processor's code: the files that it consists of, and their hash. Nothing here runs it."""

import ast
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import accumulate, product
from pathlib import Path

from pydantic import BaseModel

from tuner.devices.processor import PLACEHOLDER
from tuner.errors import InputError

_SMALL_BYTES = 1_000_000
_SHELL_SCRIPTS = (".bat", ".cmd")
"""Windows hands these to its shell, which would interpret the arguments."""


class Code(BaseModel, frozen=True, extra="forbid"):
    """This is what a device file says to run, and where. Only the station keeps it."""

    device_file: str
    python: str | None = None
    command: tuple[str, ...] = ()
    choices: dict[str, tuple[str, ...]] = {}
    """These are the only texts that may be passed to it."""
    time_limit_s: float

    @property
    def folder(self) -> Path:
        return Path(self.device_file).parent

    @property
    def function(self) -> str:
        return (self.python or "").rpartition(":")[2]

    def modules(self) -> dict[str, Path]:
        """Give the Python file, and then each module beside it that it imports, by name."""
        if not self.python:
            return {}
        path = self.folder / self.python.rpartition(":")[0]
        if not _is_file(path):
            raise InputError(f"processor.python: there is no {path.name} beside the device file")
        return _with_imports(path)

    def program(self) -> Path:
        """Find the command's program, beside the device file or else on the search path."""
        name = self.command[0]
        found = shutil.which(str(self.folder / name)) or shutil.which(name)
        if not found:
            raise InputError(
                f"processor.command: there is no program {Path(name).name!r} that can be run: "
                "install it, or give its path"
            )
        if found.lower().endswith(_SHELL_SCRIPTS):
            raise InputError("processor.command: a batch file needs a shell: name a program")
        return Path(found).absolute()

    def arguments(self, values: Mapping[str, str]) -> list[str]:
        return [str(self.program()), *(_filled(each, values) for each in self.command[1:])]

    def files(self) -> list[Path]:
        """Give every file that counts as this code."""
        if self.python:
            return [path for path in self.modules().values() if path.is_file()]
        named = [self.program(), *filter(_is_file, self._named_paths())]
        scripts = (_with_imports(path).values() for path in named if path.suffix == ".py")
        imported = [path for paths in scripts for path in paths if path.is_file()]
        return list(dict.fromkeys(named + imported))

    def digest(self) -> str:
        """Hash the code as it is now. Moving its folder does not change the hash."""
        try:
            contents = list(map(_file_hash, self.files()))
        except OSError as error:
            name = Path(error.filename or "").name
            raise InputError(f"processor: {name} cannot be read ({error.strerror})") from error
        parts = [self.function, self.command, self.choices, contents]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def text(self) -> str:
        """Give what the user reads before agreeing: any command, and then each file."""
        parts = [json.dumps(self.command, ensure_ascii=False)] if self.command else []
        parts += [f"{{{name}}} is one of {list(texts)}" for name, texts in self.choices.items()] * (
            not self.python
        )
        return "\n\n".join(parts + [f"── {path}\n{_readable(path)}" for path in self.files()])

    def _named_paths(self) -> Iterator[Path]:
        """Give each path that an argument may name, as in ``a.cfg`` or ``--config=a.cfg``."""
        for before, argument in zip(self.command, self.command[1:], strict=False):
            if before == "-m":
                package = self.folder / argument.replace(".", "/")
                yield from (package.parent / f"{package.name}.py", package / "__main__.py")
            names = sorted(self.choices.keys() & PLACEHOLDER.findall(argument))
            for texts in product(*(self.choices[name] for name in names)):
                filled = _filled(argument, dict(zip(names, texts, strict=True)))
                starts = [0, *(mark.end() for mark in re.finditer("[=:@]", filled))]
                yield from (self.folder / filled[start:] for start in starts)


def _filled(argument: str, values: Mapping[str, str]) -> str:
    """Fill in the placeholders in one pass, so that no value is itself taken for one."""
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), argument)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  Path.is_file raises on a name that is too long.


def _with_imports(script: Path) -> dict[str, Path]:
    found, waiting = {script.stem: script}, [script.stem]
    for name in waiting:
        if found[name].suffix != ".py":
            continue
        package = name if found[name].stem == "__init__" else name.rpartition(".")[0]
        for imported in _imports(found[name].read_bytes(), package):
            if imported not in found and (path := _local(script.parent, imported, found)):
                found[imported] = path
                waiting.append(imported)
    return found


def _local(folder: Path, name: str, found: Mapping[str, Path]) -> Path | None:
    """Find a module in the folder. A plain folder is a package only if it holds Python files."""
    if "." in name and name.rpartition(".")[0] not in found:
        return None
    stem = folder.joinpath(*name.split("."))
    files = [stem / "__init__.py", *(Path(f"{stem}{end}") for end in (*EXTENSION_SUFFIXES, ".py"))]
    return next(filter(_is_file, files), stem if any(stem.glob("**/*.py")) else None)


@lru_cache(maxsize=64)
def _imports(source: bytes, package: str) -> tuple[str, ...]:
    """Give every name that a source may import, each after the packages that hold it."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return ()  # Running it will fail too, and will say where.
    wanted = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            wanted += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            wanted += [".".join(filter(None, (base, node.module, e.name))) for e in node.names]
    return tuple(
        name for each in wanted for name in accumulate(each.split("."), lambda a, b: f"{a}.{b}")
    )


def _file_hash(path: Path) -> str:
    """Hash a file. A large one is read again only once the system says that it has changed."""
    status = path.stat()
    stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return (_hash if status.st_size > _SMALL_BYTES else _hash.__wrapped__)(path, stamp)


@lru_cache(maxsize=16)
def _hash(path: Path, _stamp: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _readable(path: Path) -> str:
    size = path.stat().st_size
    if path.suffix == ".py" or (size <= _SMALL_BYTES and b"\0" not in path.read_bytes()):
        return path.read_bytes().decode("utf-8-sig", errors="replace").rstrip()
    return f"(a program or data, {size / 1000:,.0f} kB)"
