"""Archives become files on the import path, and nothing else."""

import io
import os
import random
import tarfile

import pytest
from toy import sdist, wheel

from repro.packages.unpack import install, members, packages_among
from repro.support.errors import HarnessError

SITE = "lib/python3.6/site-packages"


@pytest.mark.parametrize(
    "name",
    ["../out.py", "/tmp/out.py", "lib/../../out.py", "x.data/purelib//tmp/out.py", "C:/out.py", "lib\\..\\..\\out.py"],
)
def test_an_archive_cannot_write_outside_its_folder(tmp_path, name):
    file, content = wheel("bad", "1.0", {name: ""})
    (tmp_path / file).write_bytes(content)
    with pytest.raises(HarnessError, match="outside its folder"):
        install(tmp_path / file, tmp_path / "in" / "side", "3.6")
    assert not (tmp_path / "in").exists()


def test_an_sdist_gives_its_library_and_neither_links_nor_set_up_code(tmp_path):
    with tarfile.open(tmp_path / "lib-1.0.tar.gz", "w:gz") as archive:
        link = tarfile.TarInfo("lib-1.0/src/lib/link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        for name in ("setup.py", "tests/__init__.py", "src/lib/__init__.py", "src/lib/link/data.txt"):
            archive.addfile(tarfile.TarInfo(f"lib-1.0/{name}"), io.BytesIO())
    install(tmp_path / "lib-1.0.tar.gz", tmp_path / "out", "3.6")
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {"lib-1.0.tar.gz", f"out/{SITE}/lib/__init__.py", f"out/{SITE}/lib/link/data.txt"}


def test_files_of_any_size_come_out_whole_and_in_their_places(tmp_path):
    draw = random.Random(0)
    contents = {f"lib/{size}/data": draw.randbytes(size) for size in (0, 1, 2**16 - 1, 2**16, 2**16 + 1, 10**6)}
    others = {"lib-1.0.data/scripts/tool": b"#!python\n", "lib-1.0.data/data/share/lib.txt": b"shared"}
    file, content = wheel("lib", "1.0", contents | others, entry_points="[console_scripts]\nrun = lib:main\n")
    (tmp_path / file).write_bytes(content)
    out = tmp_path / "out"
    install(tmp_path / file, out, "3.6")
    assert contents.items() <= dict(members(tmp_path / file)).items()
    assert all((out / SITE / name).read_bytes() == content for name, content in contents.items())
    assert (out / "share/lib.txt").read_bytes() == b"shared" and (out / "bin/tool").exists()
    assert os.access(out / "bin/run", os.X_OK)


def test_the_parts_of_a_namespace_are_told_from_each_other():
    names = [
        "ns/one/__init__.py",
        "ns/one/deep/x.py",
        "ns/loose.py",
        "top.cpython-36m.so",
        "a-1.data/purelib/pkg/__init__.py",
    ]
    assert packages_among([*names, "a-1.dist-info/RECORD", "x.libs/libx.so"]) == ["ns.loose", "ns.one", "pkg", "top"]


def test_damage_at_the_end_of_a_large_file_is_told(tmp_path):
    file, content = wheel("lib", "1.0", {"lib/large": "x" * 10**6 + "the end"})
    (tmp_path / file).write_bytes(content.replace(b"the end", b"damaged"))
    with pytest.raises(HarnessError, match="not a readable archive"):
        install(tmp_path / file, tmp_path / "out", "3.6")


def test_an_images_wheels_and_sdists_share_one_prefix(tmp_path):
    for name, content in (wheel("one", "1", {"one.py": ""}), sdist("two", "1", {"two/__init__.py": ""})):
        (tmp_path / name).write_bytes(content)
        install(tmp_path / name, tmp_path / "prefix", "3.6")
    assert {"one.py", "two"} <= {path.name for path in (tmp_path / "prefix" / SITE).iterdir()}
