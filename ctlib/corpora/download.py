"""The open corpora: each file is pinned to a commit and to a checksum in `pinned/`."""

import hashlib
import sys
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ctlib.errors import InputError
from ctlib.folders import data_folder

HOST = "https://raw.githubusercontent.com"
RETRIES = 2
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
SOURCES = {
    "ontogum": Source(*_GUM, "coref/ontogum/conllu"),
    "gum": Source(*_GUM, "dep"),
    "gum-trees": Source(*_GUM, "const"),
    "litbank": Source(*_LITBANK, "coref/conll"),
    "gap": Source(*_GAP, "gap"),
    "up": Source(*_UP, "UP_English-EWT"),  # For `centering.role_accuracy`.
}


def pinned(name: str) -> list[list[str]]:
    """The split, name and SHA-256 of each of a source's files."""
    return [line.split() for line in (PINNED / f"{name}.tsv").read_text("utf-8").splitlines()]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def combined_sha256(rows: list[list[str]]) -> str:
    """One checksum for rows that name files and give theirs, in any order."""
    return hashlib.sha256("\n".join(sorted(map(" ".join, rows))).encode()).hexdigest()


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
        _download(source, missing, folder)
    for path, digest in digests.items():
        if sha256(path) != digest:
            raise InputError(
                f"this is not the file of {source.repository} at commit {source.commit[:7]}: "
                "it is cut short or edited. "
                "Delete it to download it again, or give its folder as a corpus of your own",
                path,
            )
    return list(digests)


def _download(source: Source, digests: dict[Path, str], folder: Path) -> None:
    import pooch
    from tqdm import tqdm

    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")  # One progress bar says more than two lines a file.
    label = f"Downloading {source.repository}"
    place = PurePosixPath(source.repository, source.commit, source.inside)
    registry = {path.name: f"sha256:{digest}" for path, digest in digests.items()}
    remote = pooch.Pooch(folder, f"{HOST}/{place}/", registry, retry_if_failed=RETRIES)
    try:
        with tqdm(digests, label, unit="file", file=sys.stderr, delay=1) as files:
            for path in files:
                remote.fetch(path.name)
    except (OSError, ValueError) as error:
        reason = "wrong checksum" if "hash" in str(error) else type(error).__name__
        reason = getattr(error, "strerror", None) or reason  # Such as a full disk
        wanted = f"the folder {source.inside}" if source.inside else "the files"
        raise InputError(
            f"could not download {path.name} ({reason}). Copy {wanted} of "
            f"https://github.com/{source.repository} at commit {source.commit} to {folder}, "
            f"or set CTLIB_DATA to a folder that holds {Path(source.folder, source.inside)}"
        ) from error
    finally:
        logger.setLevel(level)
