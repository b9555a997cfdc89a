"""Continuous ACKTR imports its filters from a package that does not have them."""

import importlib.util
import sys

from repro import Raises, case, trigger


@case(
    "openai/baselines#296",
    needs="baselines>=0.1.5",
    module="baselines.acktr.acktr_cont",
    symptom=Raises(
        "ModuleNotFoundError", r"No module named 'baselines\.common\.filters'", inside="baselines.acktr.acktr_cont:*"
    ),
    workaround="Put baselines.acktr.filters into sys.modules as baselines.common.filters",
    note="Pull request 389 fixed it after the last release.",
    fresh=True,
)
def test_acktr_filters_missing(control):
    import numpy as np

    if control and importlib.util.find_spec("baselines.acktr.filters"):
        sys.modules["baselines.common.filters"] = importlib.import_module("baselines.acktr.filters")
    with trigger():
        from baselines.acktr import acktr_cont
    centre = acktr_cont.ZFilter((1,), destd=False)
    assert [centre(np.array([value])).item() for value in (2.0, 4.0)] == [0.0, 1.0]
