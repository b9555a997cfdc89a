"""Versions in order and in words. A range never covers a known release that is not among them."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

_RELEASE = re.compile(r"(\d{1,9})\.(\d{1,9})(?:\.(\d{1,9}))?")


def ordered(versions: Iterable[str], known: Sequence[str]) -> list[str]:
    """Oldest first, each once."""
    wanted = set(versions)
    if wanted.issubset(known):
        return [version for version in dict.fromkeys(known) if version in wanted]
    return sorted(wanted, key=_natural)


def ranges(versions: Iterable[str], known: Sequence[str]) -> list[str]:
    """Such as ["2.5.0 to 2.7.0", "2.9.0"]. Only neighbours in `known` are joined."""
    following = dict(pairwise(known))
    sampled = is_sampled(known)
    runs: list[list[str]] = []
    for version in ordered(versions, known):
        if runs and following.get(runs[-1][-1]) == version and not (sampled and _skips_minor(runs[-1][-1], version)):
            runs[-1].append(version)
        else:
            runs.append([version])
    shortest = 3 if sampled else 2
    return [text for run in runs for text in ([f"{run[0]} to {run[-1]}"] if len(run) >= shortest else run)]


def listed(versions: Iterable[str], known: Sequence[str]) -> str:
    return ", ".join(ranges(versions, known))


def in_words(versions: Iterable[str], known: Sequence[str]) -> str:
    """The ranges as one phrase, which says so if they leave out patch releases."""
    text = listed(versions, known)
    return text + " (one per minor)" * (" to " in text and is_sampled(known))


def is_sampled(known: Sequence[str]) -> bool:
    """Whether the list has one release for each minor version, and so lacks the patch releases between."""
    parts = [found for version in known if (found := _RELEASE.match(version))]
    return len({found.group(1, 2) for found in parts}) == len(known) and any(int(found[3] or 0) for found in parts)


def is_meant(stated: str | None, version: str) -> bool:
    """Whether a reporter's "1.12" stands for this version."""
    return stated is not None and f"{version}.".startswith(f"{stated}.")


def _skips_minor(older: str, newer: str) -> bool:
    before, after = _RELEASE.match(older), _RELEASE.match(newer)
    assert before and after
    major, minor = int(before[1]), int(before[2])
    return (int(after[1]), int(after[2])) not in ((major, minor + 1), (major + 1, 0))


def _natural(version: str) -> list[str]:
    # "." sorts before digits and letters, so the end gets a mark that puts 1.0rc1 before 1.0, and 1.0 before 1.0.1.
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", version.replace(".", "~") + "}")]
