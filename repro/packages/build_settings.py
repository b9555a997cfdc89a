"""How a project asks to be built: PEP 517 and 518."""

import tomllib
from collections.abc import Mapping

import msgspec

SETTINGS_FILE = ".repro-build.json"
_LEGACY = "setuptools.build_meta:__legacy__"
# The plugins that take a version from git, by the variable with which each is told it instead.
_VERSION_VARIABLES = (
    "SETUPTOOLS_SCM_PRETEND_VERSION",
    "PDM_BUILD_SCM_VERSION",
    "POETRY_DYNAMIC_VERSIONING_BYPASS",
    "UV_DYNAMIC_VERSIONING_BYPASS",
    "PBR_VERSION",
)


class CheckoutSettings(msgspec.Struct):
    """What our copy of a checkout holds besides its files."""

    root: str = ""
    version: str = ""

    @property
    def variables(self) -> dict[str, str]:
        return dict.fromkeys(_VERSION_VARIABLES if self.version else (), self.version)


class BuildSystem(msgspec.Struct, rename="kebab"):
    requires: list[str] = []
    build_backend: str = _LEGACY
    backend_path: list[str] = []

    @property
    def requirements(self) -> list[str]:
        return [*self.requires, "setuptools>=40.8"] if self.build_backend == _LEGACY else self.requires


def settings_of(contents: Mapping[str, bytes]) -> tuple[CheckoutSettings, BuildSystem]:
    """Raises ValueError if pyproject.toml is wrong."""
    checkout = msgspec.json.decode(contents.get(SETTINGS_FILE, b"{}"), type=CheckoutSettings)
    tables = tomllib.loads(contents.get(f"{checkout.root}pyproject.toml", b"").decode("utf-8-sig"))
    return checkout, msgspec.convert(tables.get("build-system", {}), BuildSystem)
