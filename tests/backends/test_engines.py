"""Other ways to a real engine, and other settings of Docker."""

import json
import os
import socket
import subprocess
import sys
import warnings

import pytest
from toy import SCRIPT, eventually

from repro.backends import images

# Stands for the network between a client and an engine that asks for a certificate.
TLS_RELAY = """
import asyncio, ssl, sys
folder, port, engine = sys.argv[1:]
context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=folder + "/ca.pem")
context.load_cert_chain(folder + "/cert.pem", folder + "/key.pem")
context.verify_mode = ssl.CERT_REQUIRED
async def copy(source, target):
    while data := await source.read(2**16):
        target.write(data)
        await target.drain()
    target.close()
async def relay(reader, writer):
    inner = await asyncio.open_unix_connection(engine)
    await asyncio.gather(copy(reader, inner[1]), copy(inner[0], writer), return_exceptions=True)
async def main():
    await (await asyncio.start_server(relay, "127.0.0.1", int(port), ssl=context)).serve_forever()
asyncio.run(main())
"""


@pytest.fixture
def engine_socket():
    address = os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock").removeprefix("unix://")
    if not os.access(address, os.W_OK):
        warnings.warn("NO DOCKER ENGINE: the Docker backend is NOT tested.", stacklevel=1)
        pytest.skip("NO DOCKER ENGINE: run `sudo docker/with-private-engine make test`")
    return address


def verdicts(project, env):
    project.write("bug.py", f"print('x' * 100_000)\n{SCRIPT}")
    done = project.repro("try", "bug.py", "--across=toylib>=1.3,<=1.5", "--backend=docker", "--json", env=env)
    assert done.stdout, done.stderr
    return [cell["verdict"] for cell in json.loads(done.stdout)["cells"]]


def test_tls_with_another_bundle_for_the_index(project, engine_socket, tmp_path):
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=engine -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*making.split(), "-keyout", "key.pem", "-out", "cert.pem"], cwd=tmp_path, check=True, capture_output=True
    )
    (tmp_path / "ca.pem").write_bytes((tmp_path / "cert.pem").read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, "-c", TLS_RELAY, tmp_path, str(port), engine_socket]) as relay:
        try:
            eventually(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
            env = {
                "DOCKER_HOST": f"tcp://127.0.0.1:{port}",
                "DOCKER_TLS_VERIFY": "1",
                "DOCKER_CERT_PATH": str(tmp_path),
            }
            env["REQUESTS_CA_BUNDLE"] = os.environ.get("SSL_CERT_FILE") or __import__("certifi").where()
            assert verdicts(project, env) == ["bug"] * 3
        finally:
            relay.kill()


def test_ssh_through_the_users_own_client(project, engine_socket):
    client = project.write("bin/ssh", f"#!/bin/sh\nDOCKER_HOST=unix://{engine_socket} exec docker system dial-stdio\n")
    client.chmod(0o755)
    env = {"DOCKER_HOST": "ssh://someone@engine.invalid", "PATH": f"{client.parent}:{os.environ['PATH']}"}
    assert verdicts(project, env) == ["bug"] * 3


def test_shared_memory_has_room(project, engine_socket):
    project.write("bug.py", "import toylib\nopen('/dev/shm/large', 'wb').write(bytes(2**27))")
    cells = project.json("try", "bug.py", "--across=toylib==1.3", "--backend=docker")[1]["cells"]
    assert [cell["verdict"] for cell in cells] == ["pass"]


def test_doctor_looks_for_avx_in_a_container(project, engine_socket):
    assert project.repro("run", "--backend=docker").returncode == 0
    with open("/proc/cpuinfo") as processor:
        has_avx = "avx" in processor.read().split()
    assert ("avx" not in project.json("doctor", "--backend=docker")[1]["problems"]) == has_avx


def test_podmans_names_are_ours_too():
    tags = ["localhost/rl-repro-stack:a-1", "docker.io/library/rl-repro-stack:b-1", "someone/rl-repro-stack:c"]
    assert images._our_names({"RepoTags": tags}) == tags[:2]
