"""A view as HTML, with its own style and no script. Plain links lead through it."""

from collections import Counter
from collections.abc import Iterable
from html import escape
from itertools import groupby

from ctlib.corpora.source import printable
from ctlib.files import digest
from ctlib.viewer.reading import Piece, Reading, Sentence, View, Word, list_breaks

# Okabe and Ito's hues. They only tint the ground, and the text keeps the colour of the page
# around it, so one style serves light and dark themes alike.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#B8AC00")
STYLE = """
.centers { container-type: inline-size; line-height: 1.6; margin: .5em 0 1.5em; text-align: left;
  overflow-wrap: anywhere; width: 100%; }
.centers .c-row { border-top: 1px solid #8886; display: grid; gap: .4em 1em; padding: .45em 0;
  grid-template-columns: 2em; grid-auto-columns: minmax(0, 1fr); grid-auto-flow: column; }
.centers .c-number { font-size: .8em; line-height: 2; white-space: nowrap; }
.centers .c-facts { display: flex; flex-wrap: wrap; font-size: .8em; gap: .1em 1.1em;
  align-items: baseline; }
.centers .c-facts > :first-child { flex-basis: 100%; }
.centers .c-note, .centers .c-side { font-size: .8em; }
.centers .c-side { display: none; }
.centers .c-step { border: 1px solid #888; border-radius: 1em; padding: 0 .6em; }
.centers .c-break { border-color: #D55E00; box-shadow: 0 0 0 1px #D55E00; font-weight: bold; }
.centers sub { bottom: -.1em; font-size: .8em; font-weight: bold; position: relative;
  vertical-align: baseline; }
.centers mark { border-radius: .2em; color: inherit; padding: 0;
  background: color-mix(in srgb, var(--hue) 28%, transparent); box-shadow: 0 2px var(--hue); }
.centers a:any-link { color: inherit; scroll-margin: 35vh 0; text-decoration: none; }
.centers a.c-jump { padding: .3em 0; text-decoration: underline; }
.centers a:is(:target, :focus-visible) { border-radius: .2em; outline: 2px solid; }
@container (max-width: 32em) {
  .centers .c-row { gap: .5em .3em; grid-auto-flow: row; }
  .centers .c-cell { grid-column: 2; }
  .centers .c-side { display: block; }
  .centers .c-head { display: none; }
}
""" + "".join(f".centers .c-{i} {{ --hue: {hue}; }}\n" for i, hue in enumerate(COLOURS))

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Centers of a discourse</title>
<body style="font-family: system-ui, sans-serif; margin: auto; max-width: 70em; padding: 1em">
{}
</body>
</html>
"""


def fragment(views: Iterable[View], note: str) -> str:
    # The last two classes stop MathJax from reading a user's dollar signs as mathematics.
    return (
        f'<style>{STYLE}</style><div class="centers report mathjax_ignore tex2jax_ignore">'
        f'{"".join(map(_document, views))}<div class="c-note">{escape(note)}</div></div>'
    )


class _Trails:
    """Each stop on a trail links to the next, and the last to the first."""

    def __init__(self, name: str, lengths: Counter[object]) -> None:
        self._name, self._lengths, self._passed = name, lengths, Counter[object]()

    def first(self, trail: object) -> str:
        return f"#{self._name}-{trail}-0"

    def stop(self, trail: object, html: str, what: str, style: str = "") -> str:
        here, total = self._passed[trail], self._lengths[trail]
        self._passed[trail] += 1
        place = f"{self._name}-{trail}"
        return (
            f'<a id="{place}-{here}" href="#{place}-{(here + 1) % total}" class="{style}" '
            f'title="{what} {here + 1} of {total}: go to the next">{html}</a>'
        )


def _document(view: View) -> str:
    columns = view.columns()
    trails = [_trails(view, reading, remarks, heading) for heading, reading, remarks in columns]

    def row(number: object, cells: list[str]) -> str:
        sides = (f'<b class="c-side">{heading}</b>' if heading else "" for heading, _, _ in columns)
        inner = "".join(map('<div class="c-cell">{}{}</div>'.format, sides, cells))
        return f'<div class="c-row"><div class="c-number">{number}</div>{inner}</div>'

    hint = "Choose a mention to go to its entity's next."
    if departures := sum(map(bool, columns[-1][2])):
        link = f'<a class="c-jump" href="{trails[-1].first("departure")}">'
        hint += f" {link}Go to the first departure from gold, of {departures}</a>."
    rows = [
        f"<div><b><bdi>{escape(printable(view.document.id))}</bdi></b></div>",
        f'<div class="c-note">{hint}</div>',
    ]
    if view.predicted:
        rows.append('<div class="c-row c-head"><div></div><b>Gold</b><b>System</b></div>')
    for i in range(len(view.own.sentences)):
        pairs = zip(columns, trails, strict=True)
        rows.append(row(i + 1, [_cell(r, r.sentences[i], said[i], t) for (_, r, said), t in pairs]))
    notes = (f"{r.summary()}<br>{list_breaks(r.breaks)}" for _, r, _ in columns)
    rows.append(row("", [f'<div class="c-note">{note}</div>' for note in notes]))
    return "\n".join(rows)


def _trails(view: View, reading: Reading, remarks: list[str], heading: str) -> _Trails:
    """A trail for each entity, and one of departures. A page may hold several views of a text."""
    runs = [run for sentence in reading.sentences for run in _runs(sentence.words)]
    lengths = Counter[object](run[0].entity for run in runs if _ends_mention(run))
    lengths["departure"] = sum(map(bool, remarks))
    steps = [sentence.step for _, own, _ in view.columns() for sentence in own.sentences]
    return _Trails(f"c{digest(repr((view.document.id, heading, runs, steps)))}", lengths)


def _cell(reading: Reading, sentence: Sentence, remark: str, trails: _Trails) -> str:
    facts = [
        f"<span><b>{name}</b> <bdi>{''.join(map(_html, _runs(words)))}</bdi></span>"
        for name, words in reading.facts(sentence).items()
    ]
    facts.append(f'<span class="c-step{" c-break" * sentence.broken}">{sentence.step}</span>')
    if remark:
        facts.append(trails.stop("departure", f"<b>≠ {remark}</b>", "Departure", "c-jump"))
    text = "".join(
        trails.stop(run[0].entity, _html(run), "Mention") if _ends_mention(run) else _html(run)
        for run in _runs(sentence.words)
    )
    return f'<div dir="auto">{text}</div><div class="c-facts">{" ".join(facts)}</div>'


def _runs(words: list[Word]) -> list[list[Piece]]:
    """Stretches of one tint."""
    pieces: list[Piece] = []
    for word in words:
        if pieces:  # A space inside a mention takes its tint.
            inside = pieces[-1].entity == word[0].entity and not pieces[-1].tag
            pieces.append(Piece(" ", word[0].entity if inside else None))
        pieces += word
    return [list(run) for _, run in groupby(pieces, lambda piece: piece.entity)]


def _ends_mention(run: list[Piece]) -> bool:
    return bool(run[0].entity) and Piece("]", run[0].entity) in run


def _html(run: list[Piece]) -> str:
    html = "".join(f"<sub>{p.text}</sub>" if p.tag else escape(p.text) for p in run)
    entity = run[0].entity
    return f'<mark class="c-{(entity - 1) % len(COLOURS)}">{html}</mark>' if entity else html
