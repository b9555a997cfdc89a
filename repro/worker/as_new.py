"""Runs a forked cell that stands for a new interpreter. Only zygotes import this, so no cell sees what it imports."""

import os
import sys
from typing import Any, Dict, NoReturn

from repro.worker import cell, chance, leaving, sharing


def run(folder: str, job: Dict[str, Any]) -> NoReturn:
    reseeded, own_pid = job["seeded"] + job["reseeded"], os.getpid()
    libraries = leaving.native_libraries()
    chance.reseed(reseeded)
    work = os.path.join(folder, "work", "")
    witness = chance.Witness(work, [*job["unshared"], "repro_cases"], reseeded) if job["is_witnessed"] else None

    def vouch() -> None:
        if witness and os.getpid() == own_pid and witness.vouches():
            sharing.note(folder, "vouches")

    status: Any = 0
    try:
        cell.run(folder, vouch)
    except SystemExit as error:
        status = error.code
    except BaseException:
        # Only in a child that the script forked.
        sys.excepthook(*sys.exc_info())
        status = 1
    vouch()
    leaving.leave(
        status if isinstance(status, int) else int(status is not None), work, job["unshared"], job["writes"], libraries
    )
