"""How well do dependencies predict semantic roles? A check on Universal Propositions."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from os import PathLike
from pathlib import Path

from ctlib.centering.semantic_roles import approximate_roles, plain_roles
from ctlib.document import Syntax
from ctlib.errors import InputError

_RULES = {"plain": plain_roles, "ctlib": approximate_roles}
_ROLES = {"agent": "ARG0", "patient": "ARG1"}


def role_accuracy(path: str | PathLike[str]) -> list[dict[str, str | float]]:
    """Precision and recall of the plain rule and of ours, on a Universal Propositions 1.0 file.

    There is a row for each `part`, `words`, `rule` and `role`. Our rule was written while looking
    at the first, third, fifth… documents of English EWT dev, so the "held out" part is the others.
    `words` is "all", or "nominal" for the nouns, names and pronouns that head most mentions.
    """
    tally: Counter[tuple[str, ...]] = Counter()
    for document, rows in _sentences(Path(path)):
        lemmas, upos, xpos, features, heads, relations = zip(*(r[2:8] for r in rows), strict=True)
        syntax = Syntax(lemmas, upos, xpos, features, tuple(int(h) - 1 for h in heads), relations)
        nominal = {i for i, tag in enumerate(upos) if tag in ("NOUN", "PROPN", "PRON")}
        scopes = {"all": set(range(len(rows))), "nominal": nominal}
        parts = ("whole",) if document % 2 else ("whole", "held out")
        for rule, guess in _RULES.items():
            for (role, label), guessed in zip(_ROLES.items(), guess(syntax), strict=True):
                true = {i for i, row in enumerate(rows) if label in row[11:]}
                for part, (words, scope) in product(parts, scopes.items()):
                    tally[part, words, rule, role, "guessed"] += len(scope & guessed)
                    tally[part, words, rule, role, "true"] += len(scope & true)
                    tally[part, words, rule, role, "right"] += len(scope & guessed & true)

    if not any(count for key, count in tally.items() if key[-1] == "true"):
        raise InputError("no word is labelled ARG0 or ARG1", path)
    return [
        {
            **dict(zip(("part", "words", "rule", "role"), key, strict=True)),
            "precision": tally[*key, "right"] / max(tally[*key, "guessed"], 1),
            "recall": tally[*key, "right"] / max(tally[*key, "true"], 1),
        }
        for key in product(("whole", "held out"), ("all", "nominal"), _RULES, _ROLES)
    ]


def _sentences(path: Path) -> Iterator[tuple[int, list[list[str]]]]:
    """Each sentence's rows, with the number of its document, counted from 1."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"cannot be read ({error})", path) from error
    document, rows = 0, []
    for number, line in enumerate([*lines, ""], 1):
        row = line.split("\t")
        if line.startswith("# newdoc"):
            document += 1
        elif row[0].isdecimal():
            if len(row) < 10 or not row[6].isdecimal():
                raise InputError("expected ten or more columns, with a head", path, number)
            rows.append(row)
        elif rows and not line.strip():
            if max(int(row[6]) for row in rows) > len(rows):
                raise InputError("a head lies outside the sentence above", path, number)
            yield document, rows
            rows = []
