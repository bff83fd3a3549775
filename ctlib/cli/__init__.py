"""The command line. Each module adds its commands, and imports what they need only when run."""

import argparse
import gc
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NoReturn

from ctlib.cli import book, evaluate, explain, interrupts, predict, resolvers, results, scoring
from ctlib.cli.output import note, shown
from ctlib.errors import InputError, describe


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(shown(message))  # It may quote a file's name.


def build_parser() -> argparse.ArgumentParser:
    """Every command's arguments. Each command sets `run` to the function that does it."""
    parser = _Parser(
        prog="ctlib", description="Centering Theory and neural coreference resolution."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (scoring, evaluate, explain, resolvers, predict, results, book):
        module.register(commands)
    for command in commands.choices.values():
        command.add_argument("--json", action="store_true", help="print JSON instead of a table")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Python passes `argv`; without it, this is the process's console script."""
    arguments = build_parser().parse_args(argv)
    # A brief command would spend a third of its time on collecting garbage, mostly numba's.
    hurry = argv is None and "brief" in arguments
    if hurry:
        gc.disable()
    try:
        # Show warnings without Python's file names and source lines.
        with interrupts.watching() if argv is None else nullcontext(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: note(f"warning: {message}")
            arguments.run(arguments)
    except (InputError, OSError) as error:
        for line in (describe(error), *getattr(error, "__notes__", ())):
            note(line)
        return 1
    except ModuleNotFoundError as error:
        note(f"this needs {error.name}: install ctlib[models,text,book,cluster]")
        return 1
    except KeyboardInterrupt:
        note("interrupted")
        return interrupts.STATUS
    finally:
        if hurry:
            gc.freeze()  # The collection at exit skips what is frozen.
            gc.enable()
    return 0
