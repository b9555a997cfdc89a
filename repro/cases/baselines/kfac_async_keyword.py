"""ACKTR cannot be imported on Python 3.7, which reserves the word async."""

from repro import Raises, case, trigger


@case(
    "openai/baselines#495",
    needs="baselines>=0.1.5",
    module="baselines.acktr.kfac",
    # The file is never compiled, so the traceback has no frame of the library.
    symptom=Raises("SyntaxError", r"invalid syntax \(kfac\.py, line \d+\)", inside="*.kfac_async_keyword:test_*"),
    varies="python",
    reporter={"python": "3.7"},
    note="Python 3.6 is not affected. Pull request 542 fixed it after the last release.",
    fresh=True,
)
def test_kfac_async_keyword():
    import baselines.acktr  # noqa: F401

    with trigger():
        from baselines.acktr.kfac import KfacOptimizer
    assert callable(KfacOptimizer(learning_rate=0.1).minimize)
