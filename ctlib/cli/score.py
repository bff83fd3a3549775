"""`ctlib score`."""

from typing import Annotated, Any

from cyclopts import Parameter
from pydantic import PositiveInt

from ctlib import centering, corpora, essays
from ctlib.centering import Scores, Settings
from ctlib.centering.calibration import copies_among
from ctlib.cli.flags import NO_FLAGS, Force, Json, flags_of
from ctlib.cli.inputs import AS_FOUND, Files, Source
from ctlib.cli.output import note, print_text, show, table
from ctlib.cli.target import Target
from ctlib.errors import InputError
from ctlib.viewer.reading import list_departures

SettingsFlags: Any = flags_of(Settings)
HEADINGS = {
    "plain": "Plain score: how often the real order beats shuffled ones, with the links held fixed",
    "calibrated": "Calibrated score: how often it beats copies resolved afresh. Chance is 50",
}
FLATTERING = (
    "this is the plain score, which flatters a resolver. For the calibrated score, "
    "give --predictions its answers to the file that `ctlib copies` writes"
)


def score(
    *files: Files,
    copies: PositiveInt | None = None,
    csv: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    text_column: str | None = None,
    id_column: str | None = None,
    source: Source = AS_FOUND,
    settings: SettingsFlags = NO_FLAGS,
    force: Force = False,
    json: Json = False,
) -> None:
    """Plain text and answers to `ctlib copies` get the calibrated score; all else, the plain one.

    Args:
        copies: Shuffled copies of each text: by default 20, or all that --predictions answers.
        csv: Print a row a document as CSV, or write it to a file whose name ends in .csv.
        text_column: FILE is a CSV table, with a text in this column of each row.
        id_column: The column of that table that names each text.
    """
    sheet, after = None, list(csv or ())
    if after and after[0].lower().endswith(".csv") and (files or after[1:]):
        sheet = Target(after.pop(0), [*files, *after, source.predictions], force)
    elif csv is not None and json:
        raise InputError("--csv and --json cannot both print; name a file, as in --csv scores.csv")
    files = (*files, *after)  # Any other word after --csv is an input.
    if text_column or id_column or any(name.lower().endswith(".csv") for name in files):
        if not text_column or len(files) != 1 or source.predictions:
            raise InputError("score a table as in `ctlib score essays.csv --text-column essay`")
        how = source.resolver(), Settings(**settings), copies or essays.COPIES, note
        name = f"{source.model} {source.precision}"
        scores = essays.score_table(
            files[0], text_column, *how, id_column=id_column, resolver_name=name
        )
        failed = scores.failed
    else:
        found = source.read(files)
        scores, failed = _of_documents(found, source, settings, copies), found.failed

    measure = "plain" if type(scores) is Scores else "calibrated"
    try:
        if csv is not None and not sheet:
            print_text(_as_csv(scores, measure).rstrip("\n"))
        else:
            show(json, {"measure": measure} | scores.to_dict(), *_texts(scores, measure))
    finally:  # Neither a full disk nor a closed pipe may lose both copies of the results.
        if sheet:
            sheet.write(lambda draft: draft.write_text(_as_csv(scores, measure), "utf-8"))
            note(f"wrote {sheet.path}")
    if failed:
        raise InputError(f"texts that were left out: {len(failed)}")


def _of_documents(found: essays.Collection, source: Source, given: dict, copies: int | None) -> Any:
    """The calibrated scores if they can be had, or else the plain ones."""
    documents, settings = list(found.documents.values()), Settings(**given)
    if found.prose:
        return essays.score(found, source.resolver(), settings, copies or essays.COPIES, note)
    shuffled = source.predictions and copies_among(corpora.predicted_ids(source.predictions))
    if shuffled:
        asked = given.keys() & {"window", "seed"}
        fit = [s for s in shuffled if all(getattr(s, key) == given[key] for key in asked)]
        if len(fit) != 1:
            held = " or ".join(f"window {s.window} with seed {s.seed}" for s in shuffled)
            cause = f"these copies are for {held}; --window and --seed must agree with one"
            raise InputError(cause, source.predictions)
        settings = settings.replace(window=fit[0].window, seed=fit[0].seed)
        return centering.calibrated(
            documents, source.predicted, settings, copies or shuffled[fit[0]]
        )
    if copies:
        raise InputError("--copies is for plain text, or for answers to `ctlib copies`")
    scores = centering.score(documents, source.predicted(documents, subset=False), settings)
    if source.predictions:
        note(FLATTERING)
    return scores


def _as_csv(scores: Any, measure: str) -> str:
    frame = scores.to_frame()
    if isinstance(scores, Scores):  # An essay's columns name their measure themselves.
        frame["measure"] = measure
    return essays.csv_text(frame)


def _texts(scores: Any, measure: str) -> list[str]:
    if not isinstance(scores, Scores):
        return [str(scores)]
    if len(scores.documents) == 1:
        details = list_departures(scores.documents[0].breaks)
    else:
        details = table(
            [{"document": d.id, "utterances": d.utterances, **d.scores} for d in scores.documents]
        )
    return [details, f"\n{HEADINGS[measure]}", str(scores)]
