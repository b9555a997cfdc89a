"""One image for each stack, tagged by the hash of its inputs."""

import importlib.metadata
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import requests.utils

from repro.backends import engine
from repro.model.stack import Stack
from repro.packages import archives, conda, index, unpack
from repro.packages.cache import Cache, digest
from repro.support import machine, progress
from repro.support.errors import HarnessError
from repro.support.files import walk
from repro.support.parallel import in_parallel
from repro.support.text import inert, without_credentials

REPOSITORY = "rl-repro-stack"
# Podman puts a registry before the name.
_OUR_TAG = re.compile(rf"(localhost/|docker\.io/library/)?{REPOSITORY}:")
# 132 is the status of a process that SIGILL has killed.
_NEEDS_AVX = re.compile(r"\bAVX\b|Illegal instruction|(code:|status) 132\b")
_PROXIES = [spelled for name in ("http_proxy", "https_proxy", "no_proxy") for spelled in (name, name.upper())]


def dockerfile() -> bytes:
    """A wheel carries it inside the package; a checkout keeps it in docker/."""
    packaged = Path(__file__).with_name("Dockerfile")
    return (packaged if packaged.exists() else Path(__file__).parents[2] / "docker" / "Dockerfile").read_bytes()


def tag_of(stack: Stack) -> str:
    recipe = [dockerfile(), conda.CHILD.read_bytes(), stack.compilers, os.environ.get("REPRO_BASE_IMAGE")]
    return f"{REPOSITORY}:{stack.name}-{digest((recipe, stack.conda, stack.pypi))}"


def exists(client: Any, stack: Stack) -> bool:
    with engine.telling("list images"):
        return bool(client.images(tag_of(stack), quiet=True))


def ensure(client: Any, cache: Cache, stack: Stack) -> None:
    with cache.writing(), cache.locked(f"image-{stack.name}"):
        if exists(client, stack):
            return
        progress.step(f"building the image of {stack.name}")
        with tempfile.TemporaryFile(dir=cache.root) as context:
            engine.write_tar(context, _context(cache, stack))
            context.seek(0)
            # One at a time: builds that overlap would each make the stage that they share.
            with cache.locked("image-build"), engine.telling(f"build the image of {stack.name}"):
                _build(client, context, stack)


def ours(client: Any) -> list[dict[str, Any]]:
    """Our stack images and untagged build stages. A user's image that starts FROM ours has the label too."""
    with engine.telling("list images"):
        labelled = client.images(filters={"label": engine.LABEL})
    return [image for image in labelled if _our_names(image)]


def remove(client: Any, image: dict[str, Any]) -> None:
    with engine.telling("remove an image"):
        for name in _our_names(image):
            client.remove_image(name)


def _our_names(image: dict[str, Any]) -> list[str]:
    tags = [tag for tag in image["RepoTags"] or [] if tag != "<none>:<none>"]
    if not tags and image["Labels"][engine.LABEL] != "stack":
        return [image["Id"]]
    return [tag for tag in tags if _OUR_TAG.match(tag)]


def _build(client: Any, context: Any, stack: Stack) -> None:
    arguments = {name: os.environ[name] for name in _PROXIES if name in os.environ}
    if base := os.environ.get("REPRO_BASE_IMAGE"):
        arguments["BASE_IMAGE"] = base
    engine.do_without_broken_credentials(client)
    steps = client.build(
        fileobj=context,
        custom_context=True,
        tag=tag_of(stack),
        buildargs=arguments,
        platform=engine.PLATFORM,
        # A proxy on the machine's own address must be reachable.
        network_mode="host",
        rm=True,
        forcerm=True,
        decode=True,
    )
    last = ""
    for step in steps:
        said = inert(step.get("stream", "")).strip()
        if said.startswith("Step "):
            progress.step(f"{stack.name}: {said[:70]}")
        elif said and not said.startswith(("--->", "Removing")):
            last = said.splitlines()[-1]
        if "error" in step:
            cause = without_credentials(f"{last} ({step['error'][-200:]})")
            usual = "Check the engine's network and disk, or set REPRO_BASE_IMAGE to a Debian image that it has."
            advice = machine.NO_AVX if _NEEDS_AVX.search(cause) else usual
            raise HarnessError(f"Cannot build the image of {stack.name}: {cause}. {advice}")


def _context(cache: Cache, stack: Stack) -> Iterator[tuple[str, bytes | Path]]:
    bundle = (
        os.environ.get("SSL_CERT_FILE") or os.environ.get("REQUESTS_CA_BUNDLE") or requests.utils.DEFAULT_CA_BUNDLE_PATH
    )
    yield "Dockerfile", dockerfile()
    yield "ca-bundle.pem", Path(bundle).read_bytes()
    yield "installer/conda_child.py", conda.CHILD.read_bytes()
    yield from ((f"installer/{name}", content) for name, content in unpack.members(_rattler(cache)))
    yield from ((f"conda/{path.name}", path) for path in conda.fetch(cache, stack.conda))
    yield "tools/packages", b"build-essential" if stack.compilers else b""
    if stack.compilers:
        yield "tools/ca-bundle.pem", Path(bundle)
    # As one file: the engine unpacks, hashes and removes each file of a context, and a stack has some 20,000.
    with tempfile.TemporaryDirectory(dir=cache.root) as scratch:
        prefix = Path(scratch, "prefix")
        prefix.mkdir()
        (prefix / "rl-repro-stack.txt").write_text(stack.name)
        for archive in in_parallel(lambda package: archives.fetch(cache, package), stack.pypi):
            unpack.install(archive, prefix, stack.python)
        paths = (Path(entry.path) for entry in walk(prefix))
        with Path(scratch, "packages.tar").open("wb") as packed:
            engine.write_tar(packed, ((path.relative_to(prefix).as_posix(), path) for path in sorted(paths)))
        yield "packages.tar", Path(packed.name)
    yield "import_check.py", f"import os; os.environ.update({dict(stack.env)!r}); {stack.import_check}".encode()


def _rattler(cache: Cache) -> Path:
    """Its wheel has the stable ABI, so it suits whichever Python the base image offers."""
    version = importlib.metadata.version("py-rattler")
    for release in index.recent_releases(cache, "py-rattler"):
        if release.version == version and (wheel := release.file_for("3.11")):
            return archives.fetch(cache, archives.with_hash(cache, wheel))
    raise HarnessError(f"The index has no wheel of py-rattler {version}, which installs Python. Use one that has it.")
