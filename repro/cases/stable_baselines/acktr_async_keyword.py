"""The package cannot be imported on Python 3.7, which reserves the word async."""

from repro import Raises, case, trigger


@case(
    "hill-a/stable-baselines#27",
    needs=["stable-baselines>=2.0", "python>=3.7"],
    symptom=Raises("SyntaxError", r"invalid syntax \((acktr_disc|kfac)\.py", inside="stable_baselines.acktr*:<module>"),
    reporter={"python": "3.7"},
    fresh=True,
)
def test_acktr_async_keyword():
    with trigger():
        from stable_baselines import ACKTR
        from stable_baselines.acktr.kfac import KfacOptimizer
    assert callable(ACKTR.learn) and callable(KfacOptimizer.minimize)
