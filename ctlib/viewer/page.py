"""A view as HTML, with its own style and no script."""

from collections.abc import Iterable
from html import escape
from itertools import groupby

from ctlib.corpora.source import printable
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


def _document(view: View) -> str:
    columns = view.columns()

    def row(number: object, cells: list[str]) -> str:
        sides = (f'<b class="c-side">{heading}</b>' if heading else "" for heading, _, _ in columns)
        inner = "".join(map('<div class="c-cell">{}{}</div>'.format, sides, cells))
        return f'<div class="c-row"><div class="c-number">{number}</div>{inner}</div>'

    rows = [f"<div><b><bdi>{escape(printable(view.document.id))}</bdi></b></div>"]
    if view.predicted:
        rows.append('<div class="c-row c-head"><div></div><b>Gold</b><b>System</b></div>')
    for i in range(len(view.own.sentences)):
        rows.append(row(i + 1, [_cell(r, r.sentences[i], remarks[i]) for _, r, remarks in columns]))
    notes = (f"{r.summary()}<br>{list_breaks(r.breaks)}" for _, r, _ in columns)
    rows.append(row("", [f'<div class="c-note">{note}</div>' for note in notes]))
    return "\n".join(rows)


def _cell(reading: Reading, sentence: Sentence, remark: str) -> str:
    facts = [
        f"<span><b>{name}</b> <bdi>{_words(words)}</bdi></span>"
        for name, words in reading.facts(sentence).items()
    ]
    facts.append(f'<span class="c-step{" c-break" * sentence.broken}">{sentence.step}</span>')
    if remark:
        facts.append(f"<b>≠ {remark}</b>")
    text = f'<div dir="auto">{_words(sentence.words)}</div>'
    return f'{text}<div class="c-facts">{" ".join(facts)}</div>'


def _words(words: list[Word]) -> str:
    pieces: list[Piece] = []
    for word in words:
        if pieces:  # A space inside a mention takes its tint.
            inside = pieces[-1].entity == word[0].entity and not pieces[-1].tag
            pieces.append(Piece(" ", word[0].entity if inside else None))
        pieces += word
    parts = []
    for entity, run in groupby(pieces, lambda piece: piece.entity):
        html = "".join(f"<sub>{p.text}</sub>" if p.tag else escape(p.text) for p in run)
        if entity:
            html = f'<mark class="c-{(entity - 1) % len(COLOURS)}">{html}</mark>'
        parts.append(html)
    return "".join(parts)
