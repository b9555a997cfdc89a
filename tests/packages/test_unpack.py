"""Archives become files on the import path, and nothing else."""

import io
import os
import random
import tarfile

import pytest
from toy import wheel

from repro.packages.unpack import importable_files, metadata_files, unpack
from repro.support.errors import HarnessError


@pytest.mark.parametrize(
    "name",
    ["../out.py", "/tmp/out.py", "lib/../../out.py", "x.data/purelib//tmp/out.py", "C:/out.py", "lib\\..\\..\\out.py"],
)
def test_an_archive_cannot_write_outside_its_folder(tmp_path, name):
    file, content = wheel("bad", "1.0", {name: ""})
    (tmp_path / file).write_bytes(content)
    with pytest.raises(HarnessError, match="outside its folder"):
        unpack(tmp_path / file, tmp_path / "in" / "side")
    assert not (tmp_path / "in").exists()


def test_an_sdist_gives_its_library_and_neither_links_nor_set_up_code(tmp_path):
    with tarfile.open(tmp_path / "lib-1.0.tar.gz", "w:gz") as archive:
        link = tarfile.TarInfo("lib-1.0/src/lib/link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        for name in ("setup.py", "tests/__init__.py", "src/lib/__init__.py", "src/lib/link/data.txt"):
            archive.addfile(tarfile.TarInfo(f"lib-1.0/{name}"), io.BytesIO())
    unpack(tmp_path / "lib-1.0.tar.gz", tmp_path / "out")
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {"lib-1.0.tar.gz", "out/lib/__init__.py", "out/lib/link/data.txt"}


def test_files_of_any_size_come_out_whole_and_programs_can_run(tmp_path):
    draw = random.Random(0)
    contents = {f"lib/{size}/data": draw.randbytes(size) for size in (0, 1, 2**16 - 1, 2**16, 2**16 + 1, 10**6)}
    programs = {"lib/binary": b"\x7fELF" + draw.randbytes(10**5), "lib/script": b"#!/bin/sh\n"}
    file, content = wheel("lib", "1.0", contents | programs)
    (tmp_path / file).write_bytes(content)
    out = tmp_path / "out"
    unpack(tmp_path / file, out)
    written = {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert written == dict(importable_files(tmp_path / file))
    assert (contents | programs).items() <= written.items()
    assert {name for name in written if os.access(out / name, os.X_OK)} == programs.keys()
    assert [name for name, _ in metadata_files(tmp_path / file)] == ["lib-1.0.dist-info/METADATA"]


def test_damage_at_the_end_of_a_large_file_is_told(tmp_path):
    file, content = wheel("lib", "1.0", {"lib/large": "x" * 10**6 + "the end"})
    (tmp_path / file).write_bytes(content.replace(b"the end", b"damaged"))
    with pytest.raises(HarnessError, match="not a readable archive"):
        unpack(tmp_path / file, tmp_path / "out")
