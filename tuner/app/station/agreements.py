"""A device's code runs only if this station's user has seen it and agreed, and it is unchanged."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from tuner.app.station.settings import Station
from tuner.audio.processors.code import Code
from tuner.audio.processors.external import ExternalProcessor
from tuner.devices.device import Device, load_device
from tuner.devices.processor import SOUND_FILES, ProcessorSpec
from tuner.errors import InputError, ProcessorError, naming
from tuner.validation import revised

_FOR_THIS_RUN: dict[str, Code] = {}


@dataclass(frozen=True)
class DeviceFile:
    """This is a device as it is stored, with any code that its file names. Nothing has been run."""

    device: Device
    code: Code | None = None
    text: str = ""
    """This is the code as the user is shown it."""

    @classmethod
    def read(cls, name_or_path: str | Path) -> Self:
        device = load_device(name_or_path)
        if (spec := device.processor) is None:
            return cls(device)
        code = Code(
            device_file=str(Path(name_or_path).absolute()),
            python=spec.python,
            command=spec.command,
            choices={each.name: each.choices for each in device.controls if each.choices},
            time_limit_s=spec.time_limit_s,
        )
        with naming(name_or_path):
            if unknown := sorted(spec.placeholders - {*device.parameters, *SOUND_FILES}):
                raise InputError(f"processor.command: there is no control for {{{unknown[0]}}}")
            if spec.command and set(device.parameters) & set(SOUND_FILES):
                raise InputError("controls: in and out name a command’s files: use another name")
            stored = ProcessorSpec(
                amplifies=spec.amplifies,
                match_loudness=spec.match_loudness,
                name=Path(spec.python or spec.command[0]).name,
                digest=code.digest(),
            )
            return cls(revised(device, processor=stored), code, code.text())

    def agree(self, folder: Path) -> None:
        """Record, with the station in this folder, that its user has agreed to run the code."""
        station = Station.load(folder)
        station.changed(agreed_code=station.agreed_code | self._by_digest).save(folder)

    @contextmanager
    def trusted(self) -> Iterator[None]:
        """Let the code run while the block does, and keep no agreement."""
        _FOR_THIS_RUN.update(self._by_digest)
        try:
            yield
        finally:
            _FOR_THIS_RUN.clear()

    @property
    def _by_digest(self) -> dict[str, Code]:
        spec = self.device.processor
        return {spec.digest: self.code} if spec and self.code else {}


class UnagreedError(ProcessorError):
    """``device_file`` is where the code was when it was last agreed to, if it ever was."""

    def __init__(self, message: str, device_file: Path | None = None) -> None:
        super().__init__(message)
        self.device_file = device_file


def agreed_code(spec: ProcessorSpec, folder: Path | None) -> Code:
    """Give a processor's code, or raise ``UnagreedError`` if this station may not run it."""
    agreed = Station.load(folder).agreed_code if folder else {}
    code = (agreed | _FOR_THIS_RUN).get(spec.digest)
    if code is None:
        raise UnagreedError(
            f"Nobody on this station has agreed to run the processor {spec.name}: "
            "add its device file in the Library"
        )
    try:
        unchanged = code.digest() == spec.digest
    except InputError as error:
        raise UnagreedError(
            f"The processor {spec.name} is no longer where it was: put it back, "
            "or add its device file in the Library again"
        ) from error
    if not unchanged:
        raise UnagreedError(
            f"The code of the processor {spec.name} has changed: put it back as it was, "
            "or agree to the new code and start a new session",
            Path(code.device_file),
        )
    return code


def processor_of(device: Device, folder: Path | None) -> ExternalProcessor:
    assert device.processor
    return ExternalProcessor(device, partial(agreed_code, device.processor, folder))
