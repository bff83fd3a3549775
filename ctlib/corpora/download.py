"""The open corpora: each file is pinned to a commit and to a checksum in `pinned/`."""

import hashlib
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ctlib.errors import InputError
from ctlib.files import atomic
from ctlib.folders import data_folder

HOST = "https://raw.githubusercontent.com"
RETRIES = 4
PINNED = Path(__file__).parent / "pinned"


class Source(NamedTuple):
    """The folder `inside` a repository, which is kept under `folder` in the data folder."""

    repository: str
    commit: str
    folder: str
    inside: str = ""


_GUM = ("amir-zeldes/gum", "72ce5ac14978a324c2fd18d49484e65292cbe316", "gum")
_LITBANK = ("dbamman/litbank", "3e50db0ffc033d7ccbb94f4d88f6b99210328ed8", "litbank")
_UP = ("UniversalPropositions/UP-1.0", "b955f2aa8295834fcd0256c131de641116a8443a", "up")
_GAP = ("google-research-datasets/gap-coreference", "83135f26025cdd705c04f77e940d0c9201116b80")
_ELLIPSE = ("scrosseye/ELLIPSE-Corpus", "b5f4469611d2596810d31d1a60921e54ce97ad07")
SOURCES = {
    "ontogum": Source(*_GUM, "coref/ontogum/conllu"),
    "gum": Source(*_GUM, "dep"),
    "gum-trees": Source(*_GUM, "const"),
    "litbank": Source(*_LITBANK, "coref/conll"),
    "gap": Source(*_GAP, "gap"),
    "ellipse": Source(*_ELLIPSE, "ellipse"),
    "up": Source(*_UP, "UP_English-EWT"),  # Annotated agents and patients
}


def pinned(name: str) -> list[list[str]]:
    """The split, name and SHA-256 of each of a source's files."""
    return [line.split() for line in (PINNED / f"{name}.tsv").read_text("utf-8").splitlines()]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def combined_sha256(rows: list[list[str]]) -> str:
    """One checksum for rows that name files and give theirs, in any order."""
    text = "\n".join(sorted(map(" ".join, rows)))
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def fetch(name: str, split: str, rows: list[list[str]] | None = None) -> list[Path]:
    """The checked files of one split, downloading those that are missing.

    `rows` deals the source's pinned files into other splits than its own.
    """
    source = SOURCES[name]
    folder = data_folder() / source.folder / source.inside
    digests = {
        folder / file: digest for part, file, digest in rows or pinned(name) if part == split
    }
    missing = {path: digest for path, digest in digests.items() if not path.exists()}
    if missing:
        _download(source, missing)
    for path, digest in digests.items():
        if sha256(path) != digest:
            raise InputError(
                f"this is not the file of {source.repository} at commit {source.commit[:7]}: "
                "it is cut short or edited. "
                "Delete it to download it again, or give its folder as a corpus of your own",
                path,
            )
    return list(digests)


def _download(source: Source, digests: dict[Path, str]) -> None:
    import requests
    from tqdm import tqdm
    from urllib3 import Retry

    # A busy server answers 429 or 503, and `Retry` waits as long as its Retry-After asks.
    retry = Retry(RETRIES, backoff_factor=1, status_forcelist=(429, 500, 502, 503, 504))
    place = PurePosixPath(source.repository, source.commit, source.inside)
    with requests.Session() as session:
        session.mount(HOST, requests.adapters.HTTPAdapter(max_retries=retry))
        for path in tqdm(digests, f"Downloading {source.repository}", unit="file", delay=1):
            try:
                response = session.get(f"{HOST}/{place}/{path.name}", timeout=30)
                response.raise_for_status()
            except requests.RequestException as error:
                raise _failure(source, path, type(error).__name__) from error
            if hashlib.sha256(response.content).hexdigest() != digests[path]:
                raise _failure(source, path, "wrong checksum")
            with atomic(path) as draft:
                draft.write_bytes(response.content)


def _failure(source: Source, path: Path, reason: str) -> InputError:
    return InputError(
        f"could not download {path.name} ({reason}). Copy the folder {source.inside or '.'} of "
        f"https://github.com/{source.repository} at commit {source.commit} to {path.parent}, "
        f"or set CTLIB_DATA to a folder that holds {Path(source.folder, source.inside)}"
    )
