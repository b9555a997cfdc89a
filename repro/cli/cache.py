"""`repro cache`: size and pruning."""

from contextlib import suppress

import click

from repro.backends import engine, images
from repro.cli import options
from repro.packages.cache import Cache
from repro.packages.eviction import KINDS, disk_bytes
from repro.support.errors import HarnessError
from repro.support.text import inert


@click.command("cache")
@click.option("--prune", is_flag=True, help="Remove the cache's contents and our Docker images.")
@options.as_json
def command(prune: bool, as_json: bool) -> int:
    """Show the size of the cache and of our Docker images. The next run rebuilds whatever is pruned."""
    cache = Cache()
    client = None
    with suppress(HarnessError):
        client = engine.connect()
    if prune:
        with cache.exclusively():
            cache.empty()
            for image in images.ours(client) if client else []:
                images.remove(client, image)
    ours = images.ours(client) if client else []
    size = disk_bytes(*(cache.root / kind for kind in KINDS))
    stacks = sorted(path.stem.rpartition("-")[0] for path in cache.root.glob("stacks/*.json"))
    image_size = sum(image["Size"] for image in ours)
    lines = [
        f"{cache.root}: {size // 10**6} of at most {cache.limit // 10**6} MB; stacks: {' '.join(stacks) or 'none'}",
        f"Docker: {len(ours)} images, at most {image_size // 10**6} MB" if client else "Docker: no engine answers",
    ]
    found = {
        "path": str(cache.root),
        "bytes": size,
        "limit": cache.limit,
        "stacks": stacks,
        "images": len(ours),
        "image_bytes": image_size,
    }
    options.show(as_json, found, inert("\n".join(lines)))
    return 0
