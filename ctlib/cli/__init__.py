"""The command line. Each module adds its commands, and imports what they need only when run."""

import argparse
import sys
from collections.abc import Sequence

from ctlib.cli import book, resolvers, results, scoring
from ctlib.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="ctlib", description="Centering Theory and neural coreference resolution."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (scoring, resolvers, results, book):
        module.register(commands)
    for command in commands.choices.values():
        command.add_argument("--json", action="store_true", help="print JSON instead of a table")
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except (InputError, OSError) as error:
        print(f"ctlib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
