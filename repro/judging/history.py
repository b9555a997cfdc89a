"""Versions in order and in words. A range never covers a known release that is not among them."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

_RELEASE = re.compile(r"(\d{1,9})\.(\d{1,9})(?:\.(\d{1,9}))?")


class History:
    """The known versions of one package, oldest first."""

    def __init__(self, known: Sequence[str] = (), is_whole: bool | None = None) -> None:
        """`is_whole` says that the index has no release between these. None if the results do not say."""
        self.known = list(dict.fromkeys(known))
        self._places = {version: place for place, version in enumerate(self.known)}
        parts = [found for version in self.known if (found := _RELEASE.match(version))]
        self._minors = {found.string: (int(found[1]), int(found[2])) for found in parts}
        one_each = len(set(self._minors.values())) == len(self.known)
        has_patches = any(int(found[3] or 0) for found in parts)
        self.is_whole = not (one_each and has_patches) if is_whole is None else is_whole
        follows = all(self._is_next_minor(*pair) for pair in pairwise(self.known[:3])) if one_each else False
        self.is_sampled = not self.is_whole and follows and (len(self.known) > 2 or is_whole is None)
        """It has one release for each minor version, and so lacks the patch releases between."""

    def has(self, versions: Iterable[str]) -> bool:
        return all(version in self._places for version in versions)

    def ordered(self, versions: Iterable[str]) -> list[str]:
        """Oldest first, each once."""
        wanted = set(versions)
        return sorted(wanted, key=self._places.__getitem__) if self.has(wanted) else sorted(wanted, key=_natural)

    def ranges(self, versions: Iterable[str]) -> list[str]:
        """Such as ["2.5.0 to 2.7.0", "2.9.0"]. Only known neighbours are joined."""
        runs: list[list[str]] = []
        for version in self.ordered(versions):
            if runs and self._are_neighbours(runs[-1][-1], version):
                runs[-1].append(version)
            else:
                runs.append([version])
        shortest = 3 if self.is_sampled else 2
        return [text for run in runs for text in ([f"{run[0]} to {run[-1]}"] if len(run) >= shortest else run)]

    def in_words(self, versions: Iterable[str], caveat: bool = True) -> str:
        """The ranges as one phrase, which says so if they leave out patch releases."""
        text = ", ".join(self.ranges(versions))
        return text + (" (one per minor)" if caveat and self.is_sampled and (" to " in text) else "")

    def _are_neighbours(self, older: str, newer: str) -> bool:
        if not self.has((older, newer)) or self._places[newer] != self._places[older] + 1:
            return False
        return self.is_whole or (self.is_sampled and self._is_next_minor(older, newer))

    def _is_next_minor(self, older: str, newer: str) -> bool:
        major, minor = self._minors[older]
        return self._minors[newer] in ((major, minor + 1), (major + 1, 0))


def is_meant(stated: str | None, version: str) -> bool:
    """Whether a reporter's "1.12" stands for this version."""
    return stated is not None and f"{version}.".startswith(f"{stated}.")


def _natural(version: str) -> list[str]:
    # Letters sort before "}", and "}" before "~": so 1.0rc1 comes before 1.0, and 1.0 before 1.0.1.
    parts = re.split(r"(\d+)", version.replace(".", "~") + "}")
    return [*(part.zfill(20) if part.isdigit() else part for part in parts), version]
