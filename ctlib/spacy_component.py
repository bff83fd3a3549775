"""`nlp.add_pipe("ctlib")`. spaCy imports this for every pipeline, so it loads little at first."""

from collections.abc import Callable
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc


@Language.factory("ctlib", assigns=["doc.spans"])
def make_component(
    nlp: Language, name: str, model: str | None = None, span_cluster_prefix: str = "coref_clusters"
) -> Callable[[Doc], Doc]:
    """A component that resolves with the model saved in a folder, or else with the shipped one."""
    return partial(add_entities, model=model, prefix=span_cluster_prefix)


def add_entities(doc: Doc, model: str | None, prefix: str) -> Doc:
    """The Doc, with the mentions of its first entity in `doc.spans[f"{prefix}_1"]`, and so on."""
    from ctlib.corpora import from_spacy, with_syntax
    from ctlib.essays.analysis import resolve_with

    for key in [key for key in doc.spans if key.rpartition("_")[0] == prefix]:
        del doc.spans[key]
    doc.user_data["resolved"] = True  # For `from_spacy`, should there be no entity.
    tokens = [token.i for token in doc if not token.is_space]
    if tokens:
        (entities,) = resolve_with(model)(list(with_syntax([from_spacy(doc)])))
        for number, entity in enumerate(entities, start=1):
            spans = [doc[tokens[m.start] : tokens[m.end] + 1] for m in entity]
            doc.spans[f"{prefix}_{number}"] = spans
    return doc
