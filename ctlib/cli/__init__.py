"""The command line. Each module adds its commands, and imports what they need only when run."""

import argparse
import gc
import warnings
from collections.abc import Sequence

from ctlib.cli import book, evaluate, explain, predict, resolvers, results, scoring
from ctlib.cli.output import note
from ctlib.errors import InputError


def build_parser() -> argparse.ArgumentParser:
    """Every command's arguments. Each command sets `run` to the function that does it."""
    parser = argparse.ArgumentParser(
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
        with warnings.catch_warnings():  # Show them without Python's file names and source lines.
            warnings.showwarning = lambda message, *_: note(f"warning: {message}")
            arguments.run(arguments)
    except (InputError, OSError) as error:
        note(str(error))
        return 1
    except ModuleNotFoundError as error:
        note(f"this needs {error.name}: install ctlib[models,text,book,cluster]")
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        if hurry:
            gc.freeze()  # The collection at exit skips what is frozen.
            gc.enable()
    return 0
