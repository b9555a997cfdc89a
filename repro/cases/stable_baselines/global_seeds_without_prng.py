"""set_global_seeds() fails with a gym that no longer has spaces.prng."""

from repro import Raises, case, trigger


@case(
    "hill-a/stable-baselines#203",
    needs=["stable-baselines>=2.0", "gym>=0.10.9,<0.26"],
    symptom=Raises(
        "AttributeError", r"'gym\.spaces' has no attribute 'prng'", inside="stable_baselines.*:set_global_seeds"
    ),
    varies="gym",
    silence_is_the_fix="Seeding gym is the last step, and the fix skips it where gym has no global generator",
)
def test_global_seeds_without_prng():
    import random

    import numpy as np
    from stable_baselines.common import set_global_seeds

    with trigger():
        set_global_seeds(203)
    assert np.random.rand() == np.random.RandomState(203).rand()
    assert random.random() == random.Random(203).random()
