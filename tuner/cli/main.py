"""The ``tuner`` command. Each subcommand imports what it needs, so that all start quickly."""

import errno
import io
import os
import sys
from typing import Annotated

import typer

from tuner.cli import fit, hearing, sessions, simulate, study
from tuner.cli.options import Data
from tuner.errors import TunerError
from tuner.version import __version__

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for command in (
    simulate.simulate,
    sessions.sessions,
    sessions.export,
    hearing.audiogram,
    hearing.gains,
    hearing.prescribe,
    hearing.render,
):
    app.command()(command)
app.add_typer(fit.app, name="fit")
app.add_typer(study.app, name="study")


@app.callback(invoke_without_command=True)
def open_app(
    context: typer.Context,
    data: Data = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Watch a simulated listener, in a scratch store.")
    ] = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Find the hearing-aid setting that a patient prefers. With no command, opens the app.

    TUNER_PASSPHRASE in the environment opens a locked store, and locks a new one.
    """
    if version:
        typer.echo(f"tuner {__version__}")
        raise typer.Exit
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"data": data}}
        return
    from tuner.gui.shell.application import run_app, run_demo

    raise typer.Exit(run_demo() if demo else run_app(data))


def main() -> None:
    """Run the command, and report bad input as one line on standard error."""
    # On Windows, redirected output would be in a code page that has no "−" and few alphabets.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        sys.exit(app(prog_name="tuner", standalone_mode=False))
    except TunerError as error:
        problem, status = str(error), 1
    except typer.TyperException as error:
        problem, status = error.format_message(), error.exit_code
    except OSError as error:
        # Typer ends quietly when the output's reader has gone, but misses Windows' error for that.
        if (sys.platform, error.errno, error.filename) != ("win32", errno.EINVAL, None):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    typer.echo(f"tuner: {' '.join(problem.split())}", err=True)
    sys.exit(status)
