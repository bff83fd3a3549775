"""Cut English into words without a model."""

import re

_PERSONAL = "i me you he him she her it we us they them mine yours hers ours theirs"
_REFLEXIVE = "myself yourself himself herself itself ourselves yourselves themselves"
PRONOUNS = {
    **dict.fromkeys(f"{_PERSONAL} {_REFLEXIVE}".split(), "PRP"),
    **dict.fromkeys(("my", "your", "his", "its", "our", "their"), "PRP$"),
}
_WORD = re.compile(
    r"""(?:Mrs|Mr|Ms|Dr|Prof|St)\.        # A title's stop ends no sentence.
    | \w+(?=n['’]t\b) | n['’]t\b          # do n't
    | ['’](?:s|m|d|ll|re|ve)\b            # John 's
    | \w+(?:[.,:]\d+)* | \S""",
    re.VERBOSE,
)


def word_spans(text: str, start: int, stop: int) -> list[tuple[int, int]]:
    """Where each word of `text[start:stop]` starts and stops."""
    return [match.span() for match in _WORD.finditer(text, start, stop)]
