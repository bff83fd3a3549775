"""What the build writes into the pages, where a comment `<!-- ctlib: NAME -->` asks for it."""

import json
import re
from html import escape
from typing import Any

from ctlib.book.executing import records

REQUEST = re.compile(r"<!-- ctlib: (\w+) ?(.*?) -->")
CHART = "application/vnd.vegalite.v5+json"
HEADLINES = 3


def fill(page: str, chapters: dict[str, Any]) -> str:
    """A page of Markdown with its requests answered from the executed `chapters`."""

    def recorded(kind: str) -> list[tuple[str, Any]]:
        return [(name, one) for name in chapters for one in records(chapters[name], kind)]

    def answer(request: re.Match[str]) -> str:
        match request.groups():
            case "answer", question:
                sentences = [answers.get(question, "") for _, answers in recorded("answers")]
                return " ".join(sentences).strip() or "No chapter of this book answers that."
            case "headlines", _:
                chosen = recorded("headline")[:HEADLINES]
                return "\n".join(f"- {text} [Read why]({name}.ipynb)." for name, text in chosen)
            case "figure", _:
                return "".join(html for _, html in recorded("front")[:1])
            case "claims", named:  # Of the chapters named, or else of those that no table names.
                tables = [names for kind, names in REQUEST.findall(page) if kind == "claims"]
                shown = named.split() or chapters.keys() - " ".join(tables).split()
                return _claims([pair for pair in recorded("claim") if pair[0] in shown])
        return request[0]

    return REQUEST.sub(answer, page)


def embed_charts(notebook: Any) -> None:
    """Give each interactive chart the HTML that `book/assets/charts.js` brings to life."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if CHART in output.get("data", {}):
                spec = escape(json.dumps(output.data[CHART]))
                still = output.metadata["still"]
                output.data = {"text/html": f'<div class="chart" data-chart="{spec}">{still}</div>'}


def _claims(claims: list[tuple[str, Any]]) -> str:
    def order(pair: tuple[str, Any]) -> str:  # 2a comes before 10.
        return re.sub(r"\d+", lambda digits: digits[0].zfill(9), pair[1]["id"])

    rows = ""
    for chapter, claim in sorted(claims, key=order):
        link = f'<a href="{escape(chapter)}.html#{claim["anchor"]}">{escape(claim["text"])}</a>'
        rows += f"<tr><td>{escape(claim['id'])}</td><td>{link}</td><td>{claim['badges']}</td></tr>"
    table = f"<table><tr><th></th><th>Claim</th><th>Verdict</th></tr>{rows}</table>"
    return f'<div class="report claims mathjax_ignore">{table}</div>'
