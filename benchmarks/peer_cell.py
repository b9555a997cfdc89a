"""One case body, as a peer's user would run it. Python 3.6. As a script it runs one cell, with no pytest."""

import gc
import importlib
import json
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

SUITE = json.loads(Path(os.environ["PEER_SUITE"]).read_text())
# The processes are short, so a peer is faster without it.
gc.disable()


def preload():
    for name in SUITE["preload"]:
        # Some releases cannot be imported on some stacks. Their cells then fail.
        with suppress(Exception):
            importlib.import_module(name)


def outcome_of(cell_id):
    cell = SUITE["cells"][cell_id]
    body = getattr(importlib.import_module(cell["module"]), cell["attribute"]).body
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        offered = dict(cell["params"], control=cell["control"], tmp_path=Path(folder))
        try:
            body(**{name: offered[name] for name in body.__code__.co_varnames[: body.__code__.co_argcount]})
        except Exception:
            return "failed"
    return "passed"


def tell(cell_id, outcome):
    """Through a file, which spares the peer the cost of rendering tracebacks."""
    with open(SUITE["outcomes"], "a") as outcomes:
        outcomes.write(f"{cell_id} {outcome}\n")


if __name__ == "__main__":
    tell(sys.argv[1], outcome_of(sys.argv[1]))
    os._exit(0)
