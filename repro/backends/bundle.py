"""The bundle: all of our code that the old interpreter sees."""

from repro.catalogue.cases import PACKAGE, Catalogue
from repro.catalogue.matrix import BUILT_IN
from repro.model.artifacts import SNAPSHOT, Artifact
from repro.packages import archives
from repro.packages.cache import Cache
from repro.support.files import walk


def pack_bundle(cache: Cache, catalogue: Catalogue) -> Artifact:
    contents = {"repro/__init__.py": (BUILT_IN / "__init__.py").read_bytes()}
    parts = {"repro/api": BUILT_IN / "api", "repro/worker": BUILT_IN / "worker", PACKAGE: catalogue.root / "cases"}
    for place, folder in parts.items():
        for entry in walk(folder) if folder.is_dir() else []:
            if not entry.name.endswith(".pyc") and not entry.name.startswith("."):
                path = folder / entry.path
                contents[f"{place}/{path.relative_to(folder).as_posix()}"] = path.read_bytes()
    return archives.store(cache, Artifact("bundle", "0", SNAPSHOT, ""), archives.zipped(contents))
