"""Tell English from other languages, by its script and by spaCy's lists of common words."""

import re
import unicodedata
import warnings
from functools import cache
from pathlib import Path
from runpy import run_path

from ctlib.errors import InputError

SAMPLE = 20_000  # Characters.
USUAL, RARE = 0.4, 0.08  # About half of the words in English prose are common ones.
_TAGGED = re.compile(r"\w[/_][A-Z]{2,5}\$?(?!\S)")  # As in `walked/VBD`
_ENGLISH_ONLY = "the parser and the model read English only"
_LATIN = "af ca cs da de es et eu fi fr ga hr hu id is it lt lv nb nl pl pt ro sk sl sq sv tl tr vi"


def check_english(text: str, name: str | Path) -> None:
    """Refuse what is plainly no English prose, and warn of what only may be another language."""
    sample = text[:SAMPLE]
    if 2 * len(_TAGGED.findall(sample)) > len(sample.split()) + 1:
        raise InputError("the words carry part-of-speech tags; remove them", name)
    words = re.findall(r"[^\W\d_]+", sample)
    letters = "".join(words)
    if 2 * sum("LATIN" not in unicodedata.name(c, "") for c in letters) > len(letters):
        raise InputError(f"the text is not in English, and {_ENGLISH_ONLY}", name)
    english = _common("en")
    lower = [word.lower() for word in words]
    common = sum(word in english for word in lower)
    if common >= USUAL * len(words):
        return
    # A capitalised word may be a name, and names are no evidence.
    strange = {word for word in words if word.islower() and len(word) > 1} - english
    for language in _LATIN.split():
        foreign = _common(language)
        ours, theirs = english.intersection(lower) - foreign, strange & foreign
        if len(theirs) > 2 + 2 * len(ours) and sum(word in foreign for word in lower) > common:
            raise InputError(f"the text is not in English, and {_ENGLISH_ONLY}", name)
    if common < RARE * len(words) - 1:
        warnings.warn(f"{name}: this may not be English, and {_ENGLISH_ONLY}", stacklevel=2)


@cache
def _common(language: str) -> set[str]:
    import spacy

    # Importing each language's package would compile its tokeniser, which takes seconds in all.
    path = Path(spacy.__file__).parent / "lang" / language / "stop_words.py"
    return set(run_path(str(path))["STOP_WORDS"])
