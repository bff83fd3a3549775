"""The command line. A command's module is imported only when it runs, so `--help` is quick."""

import gc
import sys
import warnings
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from ctlib.cli import interrupts
from ctlib.cli.output import note
from ctlib.errors import InputError, describe

COMMANDS = {
    "score:score": "Score how coherent texts are by Centering Theory, from 0 to 100.",
    "explain:explain": "Show a text's entities, and each sentence's Cf, Cp, Cb and transition.",
    "evaluate:evaluate": "Compare predicted entities with a key: MUC, B3, CEAFe, LEA and CoNLL.",
    "predict:predict": "Find the entities of texts.",
    "predict:copies": "Write documents and their shuffled copies, for any resolver to answer.",
    "training:train": "Train one resolver, or resume it, and store each epoch's predictions.",
    "training:sweep": "Train the missing runs in parallel.",
    "stored:runs": "List the published runs and your own.",
    "stored:export": "Print a run's test predictions as jsonlines, with end-inclusive offsets.",
    "stored:verify": "Recompute stored scores from stored predictions, and fail on a difference.",
    "book:book": "Execute the notebooks and build the book.",
    "book:new": "Write a working copy of the study.",
}

app = App(
    name="ctlib",
    help="Centering Theory and neural coreference resolution.",
    help_format="plaintext",
    default_parameter=Parameter(negative=(), json_list=False, json_dict=False),
)
for place, (function, summary) in enumerate(COMMANDS.items()):
    app.command(f"ctlib.cli.{function}", name=function.split(":")[1], help=summary, sort_key=place)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. Without `argv`, this is the console script."""
    if argv is not None:
        return _run(argv)
    # A brief command would spend a third of its time on collecting garbage, mostly numba's.
    gc.set_threshold(500_000)
    with interrupts.watching():
        status = _run(sys.argv[1:])
    gc.freeze()  # The collection at exit skips what is frozen.
    return status


def _run(argv: Sequence[str]) -> int:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: note(f"warning: {message}")
            command, given, _ = app.parse_args(argv, print_error=False, exit_on_error=False)
            command(*given.args, **given.kwargs)
    except CycloptsError as error:
        note(" ".join(str(error).split()))
        return 2
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        return 0
    except (InputError, OSError) as error:
        lines = describe(error).split("\n  ")  # A message may go on with an indented list.
        note(*lines, *"\n".join(getattr(error, "__notes__", ())).splitlines())
        return 1
    except ModuleNotFoundError as error:
        note(f"this needs {error.name}: install ctlib[models,text,book,cluster]")
        return 1
    except KeyboardInterrupt:
        note("interrupted")
        return interrupts.STATUS
    return 0
