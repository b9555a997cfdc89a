"""Against a real engine. `docker/with-private-engine make test` starts one."""

import io
import signal
import warnings

import pytest
from arcade import arcade_files
from toy import REPRO, SCRIPT, TRAIN_TWICE, Index, case, eventually, finish, library

from repro.backends import engine, images
from repro.support.errors import HarnessError

CONTAINED = """
    import socket
    status = dict(line.split(":\\t") for line in open("/proc/self/status").read().splitlines() if ":\\t" in line)
    with trigger():
        assert os.getuid() != 0 and int(status["CapEff"], 16) == int(status["CapBnd"], 16) == 0
        assert [name for _, name in socket.if_nameindex() if name.startswith("e")] == []
        assert "hunter2" not in str(os.environ)
        for folder in ("/", "/var/tmp", sys.prefix, os.path.dirname(faults.__file__), os.path.dirname(__file__)):
            assert not os.access(folder, os.W_OK), folder
"""


@pytest.fixture
def client():
    try:
        return engine.connect()
    except HarnessError:
        warnings.warn("NO DOCKER ENGINE: the Docker backend is NOT tested.", stacklevel=1)
        pytest.skip("NO DOCKER ENGINE: run `sudo docker/with-private-engine make test`")


@pytest.fixture
def make_project(make_project, client, request):
    """Its stack has a name of its own, by which its containers are told from those of other tests."""
    name = f"t{abs(hash(request.node.name)):x}"

    def make(*arguments, **options):
        project = make_project(*arguments, **options)
        matrix = project.catalogue / "matrix"
        (matrix / "matrix.toml").write_text((matrix / "matrix.toml").read_text().replace("old", name))
        (matrix / "locks/stacks/old.json").rename(matrix / f"locks/stacks/{name}.json")
        project.containers = lambda: client.containers(all=True, filters={"label": f"rl-repro.worker={name}"})
        project.images = lambda: client.images(f"{images.REPOSITORY}:{name}-*")
        return project

    yield make
    for image in client.images(f"{images.REPOSITORY}:{name}-*"):
        for tag in image["RepoTags"]:
            if name in tag:
                client.remove_image(tag, noprune=True)


def test_docker_and_local_agree_and_one_image_serves_all_releases(make_project, client):
    cases = {
        "train_twice": TRAIN_TWICE,
        "hangs": case("with trigger(): faults.hang()", 'Hangs("toylib.faults:hang", after=0.3)'),
        "segfaults": case("with trigger(): faults.segfault()", 'Dies("SIGSEGV")'),
        "threads": case("with trigger(): faults.fail_in_thread()"),
    }
    project = make_project(cases, releases=["1.0", "1.3", "1.8"])
    project.env["UV_DEFAULT_INDEX"] = project.env["UV_DEFAULT_INDEX"].replace("//", "//user:hunter2@")
    assert project.pytest("--update").returncode == 0
    local = project.verdicts()
    done = project.pytest("--backend=docker")
    assert done.returncode == 0, done.stdout
    assert project.verdicts() == local and {cell["backend"] for cell in project.results()["cells"]} == {"docker"}
    (image,) = project.images()
    assert "hunter2" not in str([client.history(image["Id"]), client.inspect_image(image["Id"])])
    assert not project.containers()


def test_cells_are_contained_and_scripts_and_sources_get_in(make_project, repo):
    project = make_project({"contained": case(CONTAINED), "train_twice": TRAIN_TWICE})
    assert project.pytest("--backend=docker", env={"API_TOKEN": "hunter2"}).returncode == 0, project.results()
    repo.commit(library())
    repo.commit(library(planted=""))
    project.write("scripts/bug.py", "import beside\n" + SCRIPT)
    project.write("scripts/beside.py", "")
    code, answer = project.json("check", "scripts/bug.py", f"--source={repo.folder.as_uri()}", "--base=main~")
    assert (code, {cell["backend"] for cell in answer["cells"]}) == (0, {"docker"})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_container_outlives_the_run(make_project, client, number):
    project = make_project({"waits": case("with trigger(): faults.hang()", extra="timeout=300")})
    run = project.start(REPRO, "run", "--backend=docker")
    (container,) = eventually(lambda: [found for found in project.containers() if found["State"] == "running"])
    eventually(lambda: len(client.top(container["Id"])["Processes"]) >= 6)
    limits = client.inspect_container(container["Id"])["HostConfig"]
    assert limits["Memory"] and limits["PidsLimit"] and limits["NetworkMode"] == "none" and not limits["Binds"]
    run.send_signal(number)
    assert finish(run).returncode != 0
    eventually(lambda: not project.containers())
    volume = container["Mounts"][0]["Name"]
    eventually(lambda: not client.volumes({"name": volume})["Volumes"])


def test_only_our_images_count_as_ours(make_project, client):
    project = make_project()
    assert project.pytest("--backend=docker").returncode == 0
    (ours,) = project.images()
    recipe = io.BytesIO(f"FROM {ours['Id']}\nENV THEIRS=1\n".encode())
    list(client.build(fileobj=recipe, tag="someone-elses:latest", rm=True))
    try:
        counted = {tag for image in images.ours(client) for tag in image["RepoTags"] or []}
        assert set(ours["RepoTags"]) <= counted and "someone-elses:latest" not in counted
    finally:
        client.remove_image("someone-elses:latest")


@pytest.mark.parametrize("backend", ["local", "docker"])
def test_a_script_finds_its_files_and_leaves_them_alone(make_project, backend):
    project = make_project()
    reads = "assert open('data.txt').read() + open('data/x.txt').read() + beside.TEXT == 'abc'\n"
    project.write(
        "scripts/bug.py", f"import beside, toylib\n{reads}open('data.txt', 'w')\nopen(toylib.__file__ + '.x', 'w')"
    )
    for name, text in {"data.txt": "a", "data/x.txt": "b", "beside.py": "TEXT = 'c'"}.items():
        project.write(f"scripts/{name}", text)
    cells = project.json("try", "scripts/bug.py", "--across=toylib>=1.1,<=1.2", f"--backend={backend}")[1]["cells"]
    assert [cell["verdict"] for cell in cells] == ["pass", "pass"]
    assert (project.folder / "scripts/data.txt").read_text() == "a"


def test_a_pull_request_sees_none_of_the_files_beside_the_script(make_project, repo, tmp_path):
    project = make_project({})
    repo.commit(library())
    repo.git("switch", "--quiet", "--detach")
    found = "[name for top in ('/tmp', '/repro') for name in glob.glob(top + '/**/*.json', recursive=True)]"
    repo.git(
        "update-ref", "refs/pull/1/head", repo.commit(f"import glob\nraise KeyError([open(n).read() for n in {found}])")
    )
    project.write("bug.py", SCRIPT + "NAMED = 'named.json'\n")
    project.write("named.json", "wanted")
    project.write("credentials.json", "hunter2")
    (tmp_path / "elsewhere").write_text("hunter2")
    (project.folder / "link.json").symlink_to(tmp_path / "elsewhere")
    answer = project.json("check", "bug.py", f"--source={repo.folder}", "--pr=1", "--python=3.6")[1]
    assert "wanted" in answer["comment"] and "hunter2" not in str(answer)


def test_what_has_no_wheel_is_built_in_a_container(make_project, tmp_path):
    project = make_project({})
    sees = "variables, user, networks = spy.SEEN\nassert user and "
    sees += "not [name for name in networks if name.startswith('e')] and 'hunter2' not in str(variables)"
    project.write("bug.py", f"import native, needy, spy\nassert native.sign() == 1\n{sees}")
    with Index(arcade_files(tmp_path / "sprung")) as index:
        env = {"UV_DEFAULT_INDEX": index.url, "API_TOKEN": "hunter2"}
        (cell,) = project.json("try", "bug.py", "--across=needy", "--backend=docker", env=env)[1]["cells"]
    assert cell["verdict"] == "pass" and not (tmp_path / "sprung").exists(), cell


def test_an_issues_code_runs_in_docker_by_default(make_project):
    project = make_project({})
    code = f"import os, toylib\nprint(os.getuid(), os.path.exists({str(project.folder)!r}))"
    project.write("issue.md", f"toylib 1.15\n```\n{code}\n```\nOutput:\n```\n65534 False\n```")
    returned, answer = project.json("try", "issue.md")
    assert (returned, answer["cells"][0]["backend"]) == (0, "docker")


def test_a_credential_helper_that_is_gone_stops_no_build(make_project):
    project = make_project()
    settings = project.write("docker/config.json", '{"credsStore": "left-over"}')
    done = project.repro("run", "--backend=docker", env={"DOCKER_CONFIG": str(settings.parent)})
    assert done.returncode == 0 and "building without credentials" in done.stderr
