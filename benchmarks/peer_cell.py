"""The same case bodies as a peer's user would run them. Python 3.6.

Under pytest it imports everything once and forks for each test. As a script it runs one cell, with no pytest."""

import importlib
import json
import os
import sys
import tempfile
from pathlib import Path

SUITE = json.loads(Path(os.environ["PEER_SUITE"]).read_text())


def run(cell_id):
    cell = SUITE["cells"][cell_id]
    body = getattr(importlib.import_module(cell["module"]), cell["attribute"]).body
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        offered = dict(cell["params"], control=cell["control"], tmp_path=Path(folder))
        try:
            body(**{name: offered[name] for name in body.__code__.co_varnames[: body.__code__.co_argcount]})
            outcome = "passed"
        except Exception:
            outcome = "failed"
    # Told through a file, which spares the peer the cost of rendering tracebacks.
    with open(SUITE["outcomes"], "a") as outcomes:
        outcomes.write(f"{cell_id} {outcome}\n")


if __name__ == "__main__":
    run(sys.argv[1])
    os._exit(0)

import pytest  # noqa: E402

for name in SUITE["preload"]:
    importlib.import_module(name)


@pytest.mark.parametrize("cell_id", SUITE["cells"])
def test_cell(cell_id):
    run(cell_id)
