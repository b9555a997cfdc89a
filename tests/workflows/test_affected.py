"""`repro affected`, on the record of a real run of the made-up library."""

import json
import sys

import pytest
import toy

WITH_HELPER = toy.case(
    "import helper\nwith trigger():\n    helper.VERSION == '2.0' and faults.fail()", extra='varies="helper"'
)
MATRIX = toy.MATRIX + '\n[subjects.helper]\nreleases = ["1.0", "2.0"]\n'


@pytest.fixture(scope="module")
def project(tmp_path_factory, env):
    made = toy.Project(tmp_path_factory.mktemp("affected"), env, releases=("1.0", "1.3", toy.UNIMPORTABLE, "1.11"))
    made.env = {name: value for name, value in made.env.items() if name not in ("VIRTUAL_ENV", "CONDA_PREFIX")}
    made.write("compat/matrix/matrix.toml", MATRIX.format(releases='["1.0", "1.3", "1.8", "1.11"]'))
    made.write("compat/cases/with_helper.py", WITH_HELPER)
    assert made.repro("lock").returncode == made.repro("run", "--update").returncode == 0
    return made


def names(answer, key="cases"):
    return [one["case"] for one in answer[key]]


def environment(folder, site="lib/python3.9/site-packages", **versions):
    (folder / site).mkdir(parents=True)
    (folder / site / "start.pth").write_text("import sys; sys.exit('it was run')\n")
    for name, version in versions.items():
        (folder / site / f"{name}-{version}.dist-info").mkdir()
        (folder / site / f"{name}-{version}.dist-info/METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    return folder / site


@pytest.mark.parametrize(
    ("text", "code", "cases"),
    [
        ("toylib==1.3\nhelper==2.0", 1, ["train_twice", "with_helper"]),
        ("Package Version\n------- -------\nToyLib  1.3.0+cpu\n".encode("utf-16"), 1, ["train_twice"]),
        ("toylib==1.11\nhelper==1.0\nunrelated==3", 0, []),
        ("toylib==1.11\nhelper==0.5", 0, []),
        ("toylib==1.11", 3, []),
        ("toylib==1.4\nhelper==1.0", 3, []),
        ("toylib==1.8\nhelper==1.0", 3, []),
        ("toylib>=1.3", 3, []),
        ("toylib==1.3\ntoylib==1.11", 3, []),
        ("toylib @ git+https://example.invalid/toylib\nhelper==1.0", 3, []),
        ("unrelated==3", 3, []),
        ("# Name Version Build\n_libgcc_mutex 0.1 main\ntoylib 1.3 pypi_0 pypi\n", 1, ["train_twice"]),
        ("Package Version Location\nhelper 1.0\ntoylib 1.11 /home/user/toylib\n", 3, []),
        ("python==3.6\ntoylib==1.3; python_version<'3.7'\ntoylib==1.11; python_version>='3.7'", 1, ["train_twice"]),
    ],
)
def test_a_file(project, text, code, cases):
    status, answer = project.json("affected", project.write("requirements.txt", text))
    assert (status, names(answer)) == (code, cases)


def test_it_gives_the_remedy_and_says_what_it_cannot_tell(project):
    told = project.repro("affected", project.write("requirements.txt", "toylib==1.3\nhelper==3.0")).stdout
    assert "remedy: Upgrade toylib: it passes on 1.11\n    or: Workaround: Use a new model" in told
    assert "why: Not run with this helper. The bug was seen with helper 2.0\n    remedy: Use helper 1.0" in told
    told = project.repro("affected", project.write("requirements.txt", "toylib==1.0\nhelper==1.0")).stdout
    assert "The case cannot run on this release (needs toylib>=1.1): train_twice" in told


def test_the_active_environment_is_read_and_not_run(project, tmp_path):
    environment(tmp_path / "venv", toylib="1.3", helper="1.0")
    environment(tmp_path / "conda", "Lib/site-packages", toylib="1.11", helper="1.0")
    conda = {"CONDA_PREFIX": str(tmp_path / "conda")}
    status, answer = project.json("affected", env=conda | {"VIRTUAL_ENV": str(tmp_path / "venv")})
    assert (status, names(answer), answer["versions"]["python"]) == (1, ["train_twice"], "3.9")
    status, answer = project.json("affected", env=conda)
    assert (status, names(answer, "passes")) == (0, ["train_twice", "with_helper"])
    status, answer = project.json("affected")
    assert (status, answer["origin"]) == (3, sys.prefix)


def test_the_version_of_a_checkout_proves_nothing(project, tmp_path):
    site = environment(tmp_path, toylib="1.11", helper="1.0")
    (site / "toylib-1.11.dist-info/direct_url.json").write_text(json.dumps({"dir_info": {"editable": True}}))
    status, answer = project.json("affected", env={"VIRTUAL_ENV": str(tmp_path)})
    assert (status, answer["passes"]) == (3, []) and "checkout" in answer["no_record"]["toylib"]
    (site / "toylib-1.11.dist-info/INSTALLER").write_text("conda\n")
    assert project.repro("affected", env={"VIRTUAL_ENV": str(tmp_path)}).returncode == 0


def test_mistakes_are_told_in_one_line(project, tmp_path):
    toy.assert_one_line(project.repro("affected", "missing.txt"), 2, "Cannot read missing.txt")
    toy.assert_one_line(project.repro("affected", "--python=new"), 2, "--python=3.10")
    toy.assert_one_line(project.repro("affected", env={"VIRTUAL_ENV": str(tmp_path)}), 2, "has no site-packages")
