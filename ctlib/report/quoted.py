"""Figures quoted from the two papers. All are on OntoNotes 5.0 unless they name GAP."""

import pandas as pd

# Jiang, Cotterell and Sachan (2022).

JIANG_F1 = {"strong": 78.87, "weak": 17.51}
JIANG_CHECKPOINTS = 8600

# The C2F runs of section 4.3.
JIANG_GRID = {
    "Contextual": "SpanBERT",
    "Static": "GloVe",
    "Feed-forward width": "1500",
    "Spans kept for each word": "0.4",
    "Antecedents": "50",
    "Training documents": "10%, 20%, …, 100% of 2,802",
    "Seeds": "5",
    "Epochs": "40",
    "Checkpoints": "6,000",
}

# Gold has one column. Our copy of the paper lacks two cells, which are left empty here.
JIANG_TABLE_3 = pd.DataFrame.from_dict(
    {
        ("grammatical", "not_nocb"): [82.7, 82.6, 80.6, 46.5, 44.7],
        ("grammatical", "cheap"): [79.1, 77.7, 74.5, 45.6, 42.1],
        ("grammatical", "coherence"): [76.7, 76.0, 75.7, 45.3, 45.1],
        ("grammatical", "salience"): [83.8, None, None, 46.0, 46.9],
        ("grammatical", "kp"): [83.6, 82.6, 81.7, 46.4, 42.2],
        ("grammatical", "transition"): [79.3, 78.7, 73.7, 61.1, 52.7],
        ("semantic", "not_nocb"): [78.9, 77.9, 76.2, 42.2, 41.0],
        ("semantic", "cheap"): [76.9, 75.2, 72.2, 43.2, 39.5],
        ("semantic", "coherence"): [71.5, 70.2, 70.1, 40.4, 40.1],
        ("semantic", "salience"): [79.7, 77.4, 78.6, 41.0, 42.3],
        ("semantic", "kp"): [79.6, 78.6, 78.0, 42.2, 41.5],
        ("semantic", "transition"): [74.9, 73.7, 74.2, 52.7, 54.2],
    },
    orient="index",
)
JIANG_TABLE_3.index = pd.MultiIndex.from_tuples(JIANG_TABLE_3.index, names=["weight", "metric"])
JIANG_TABLE_3.columns = pd.MultiIndex.from_tuples(
    [
        ("gold", "cluster-only"),
        ("strong", "cluster-only"),
        ("strong", "include-singleton"),
        ("weak", "cluster-only"),
        ("weak", "include-singleton"),
    ]
)

# KP against CoNLL F1.
JIANG_TABLE_5 = pd.DataFrame({"r": [0.883, 0.912], "mi": [0.451, 0.632]}, ["plain", "recency"])

# Chai and Strube (2022). Their c2f is that of Joshi et al. (2020).

CHAI_TABLE_2 = pd.DataFrame(
    [
        [85.7, 85.3, 85.5, 79.5, 78.7, 79.1, 76.8, 75.0, 75.9, 76.2, 75.7, 75.9, 80.2],
        [86.5, 85.1, 85.8, 80.3, 77.9, 79.1, 76.8, 75.4, 76.1, 78.3, 75.8, 77.0, 80.3],
        [87.0, 85.1, 86.0, 80.5, 78.2, 79.3, 77.6, 74.9, 76.2, 78.4, 76.1, 77.2, 80.5],
        [87.2, 85.3, 86.3, 80.7, 78.6, 79.6, 78.2, 75.2, 76.7, 78.7, 76.5, 77.6, 80.9],
    ],
    ["c2f", "s2e", "s2e+se", "s2e+se_ct"],
    pd.MultiIndex.from_product(
        [["muc", "bcub", "ceafe", "lea"], ["precision", "recall", "f1"]]
    ).insert(12, ("conll", "f1")),
)

# CoNLL F1 of each design. Incremental's is from Xia et al. (2020), CorefQA's from Wu et al. (2020).
ONTONOTES_F1 = {**CHAI_TABLE_2["conll", "f1"], "incremental": 79.4, "corefqa": 83.1}

_PAIR = ["s2e", "s2e+se_ct"]

# F1 on GAP.
CHAI_TABLE_3 = pd.DataFrame(
    [[91.9, 88.2, 0.96, 90.1], [91.8, 87.8, 0.96, 89.9]],
    _PAIR,
    ["masculine", "feminine", "bias", "overall"],
)

# Documents, by their number of sentences.
CHAI_TABLE_4 = pd.DataFrame(
    [[70, 515, 878, 433, 104, 0, 0, 0, 0], [0, 8, 10, 13, 70, 94, 90, 46, 35]],
    ["GAP", "OntoNotes"],
    ["1", "2", "3", "4", "5–9", "10–20", "21–40", "41–60", "61+"],
)

# F1 on the clusters that contain a pronoun.
CHAI_TABLE_5 = pd.DataFrame(
    [[87.8, 80.8, 79.5, 79.3, 82.7], [88.4, 81.6, 80.1, 80.1, 83.4]],
    _PAIR,
    ["muc", "bcub", "ceafe", "lea", "conll"],
)

# CoNLL F1 by genre.
CHAI_TABLE_6 = pd.DataFrame(
    [[78.2, 83.2, 84.1, 74.0, 88.2, 81.8, 77.9], [78.7, 83.1, 85.0, 74.9, 89.0, 80.7, 77.2]],
    _PAIR,
    ["bc", "bn", "mz", "nw", "pt", "tc", "wb"],
)

# Each claim's statement, where it is made, and the paper's figure.
CLAIMS = {
    1: (
        "Real order beats shuffled order under gold coreference",
        "Jiang et al., Table 3",
        "every metric above 70",
    ),
    2: (
        "Gold scores at least as well as a strong resolver, and that far better than a weak one",
        "Jiang et al., Table 3",
        "KP 83.6, 82.6, 46.4",
    ),
    3: ("Centering rises with CoNLL F1", "Jiang et al., Figure 2", "r .883, MI .451"),
    4: ("Centering stops rising near 50 F1", "Jiang et al., Figure 2", "a knee at about 50"),
    5: (
        "With contextual embeddings, centering tracks F1 most closely",
        "Jiang et al., Figure 3",
        "a plot",
    ),
    6: (
        "Contextual embeddings reach their centering score early; one-hot starts above static",
        "Jiang et al., Figure 4",
        "a plot",
    ),
    7: ("Contextual embeddings gain least from more data", "Jiang et al., Figure 5", "a plot"),
    8: ("Contextual embeddings have the lowest MI", "Jiang et al., Figure 6", "a plot"),
    9: ("Recency raises correlation and MI", "Jiang et al., Table 5", "r .912, MI .632"),
    10: (
        "Discourse relations differ in how much they need a shared center",
        "Jiang et al., Tables 6 and 7",
        "examples",
    ),
    11: ("s2e < s2e+se < s2e+se_ct", "Chai and Strube, Table 2", "80.3, 80.5, 80.9"),
    12: (
        "Pronouns gain in long documents, and not on GAP",
        "Chai and Strube, Tables 3 to 5",
        "82.7 → 83.4; on GAP 90.1 → 89.9",
    ),
    13: ("Formal genres gain and informal ones lose", "Chai and Strube, Table 6", "+0.9 to −1.1"),
    14: ("Scattered clusters gain", "Chai and Strube, Figure 3", "beyond six sentences"),
}

# The parts of claims that get a verdict each: the statement, and the paper's figure.
PARTS = {
    (2, "a"): ("Gold scores at least as well as a strong resolver", "KP 83.6 and 82.6"),
    (2, "b"): ("A strong resolver scores far better than a weak one", "KP 82.6 and 46.4"),
    (6, "a"): ("Contextual embeddings reach their centering score earliest", "a plot"),
    (6, "b"): ("One-hot words start above static vectors", "a plot"),
    (11, "a"): ("A score between sentences helps s2e", "80.3 → 80.5"),
    (11, "b"): ("A graph of centering transitions helps it further", "80.5 → 80.9"),
    (12, "a"): ("Pronouns gain in long documents", "82.7 → 83.4"),
    (12, "b"): ("Pronouns do not gain in GAP's short ones", "90.1 → 89.9"),
}
