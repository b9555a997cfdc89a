"""Runs py-rattler in a process of its own, because it can crash the interpreter at exit.

It imports nothing of ours, so that the Dockerfile can run it too.

    conda_child.py solve CHANNEL CACHE SPEC...   prints the packages as JSON, or why there are none
    conda_child.py search CHANNEL CACHE SPEC     prints the versions for each Python as JSON
    conda_child.py locate CHANNEL                prints the channel's address as JSON
    conda_child.py install PREFIX CACHE FILE...
"""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

import rattler
import rattler.exceptions


async def solve(channel: str, cache: str, *specs: str) -> object:
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in (("__glibc", "2.28"), ("__unix", "0"), ("__linux", "4.18"))
    ]
    gateway = rattler.Gateway(cache_dir=Path(cache))
    try:
        records = await rattler.solve([channel], specs, gateway, ["linux-64", "noarch"], virtual_packages=system)
    except rattler.exceptions.SolverError as error:
        return str(error)
    return [
        {
            "name": record.name.normalized,
            "version": str(record.version),
            "file": f"{record.subdir}/{record.file_name}",
            "sha256": (record.sha256 or b"").hex(),
        }
        for record in sorted(records, key=lambda record: record.name.normalized)
    ]


async def search(channel: str, cache: str, spec: str) -> object:
    found: dict[str, list[str]] = {}
    for records in await rattler.Gateway(cache_dir=Path(cache)).query([channel], ["linux-64"], [spec], recursive=False):
        for record in records:
            for python in re.findall(r"python_abi (3\.\d+)\S* \*_cp\d+m?(?:,|$)", ",".join(record.depends)):
                found.setdefault(python, []).append(str(record.version))
    return found


async def locate(channel: str) -> object:
    return rattler.Channel(channel).base_url


async def install(prefix: str, cache: str, *archives: str) -> object:
    records = [await rattler.RepoDataRecord.from_package_archive(archive) for archive in archives]
    await rattler.install(records, prefix, cache_dir=Path(cache), show_progress=False, execute_link_scripts=False)
    return None


def main() -> None:
    actions = {"solve": solve, "search": search, "locate": locate, "install": install}
    try:
        print(json.dumps(asyncio.run(actions[sys.argv[1]](*sys.argv[2:]))), flush=True)  # type: ignore[operator]
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    main()
