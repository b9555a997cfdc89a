"""What the catalogue knows about a package that its declarations do not say. See docs/matrix.md."""

import re

import msgspec
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet


class Rule(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    conda: str = ""
    """The conda-forge package that stands in for it."""
    builds: list[str] = []
    """Patterns for the builds of `conda`, best first."""
    drops: list[str] = []
    """Patterns for the requirements that the conda build does without."""
    adds: dict[str, list[str]] = {}
    """For a range of its releases, requirements that they fail to declare."""
    replaced_by: str = ""
    """A package with the same modules, and wheels."""
    modules: list[str] = []
    """Those whose names are not the package's."""
    aliases: list[str] = []
    """What reports and trackers also call it."""
    imported_as: dict[str, str] = {}
    """The customary short names of its modules, for code that leaves out its imports."""
    draws: str = ""
    """Code that draws what its windows would, for a report whose traceback comes from there."""
    general: bool = False
    """So many programs use it that a report is only about it if it is about nothing else."""
    implied: bool = False
    """Older virtual environments had it unasked, so it is added when one of its modules is missed."""
    env: dict[str, str] = {}
    message_appendix: str = ""
    """Where the text starts that it appends to the messages of exceptions."""
    seeded: str = ""
    """A module with a global random state, whose `seed` a forked cell calls."""
    reseeded: str = ""
    """One whose `seed` takes no number. It is called where a fork stands for a new interpreter."""

    def __post_init__(self) -> None:
        for releases, requirements in self.adds.items():
            SpecifierSet(releases)
            for requirement in requirements:
                Requirement(requirement)
        try:
            re.compile(self.message_appendix)
        except re.error as error:
            raise ValueError(f"message_appendix is not a regular expression: {error}") from error


NO_RULE = Rule()
