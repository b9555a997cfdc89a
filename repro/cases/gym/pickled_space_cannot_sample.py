"""A seeded space cannot be sampled after it has been pickled."""

import pickle

from repro import Raises, case, trigger


@case(
    "openai/gym#2639",
    needs="gym>=0.11",
    symptom=Raises(
        "AttributeError", "Generator' object has no attribute 'randint'", inside="gym.spaces.discrete:sample"
    ),
    workaround="Seed the space again after loading it",
)
def test_pickled_space_cannot_sample(control):
    from gym.spaces import Discrete

    space = Discrete(10**9)
    space.seed(0)
    loaded = pickle.loads(pickle.dumps(space))
    if control:
        loaded.seed(0)
    with trigger():
        drawn = loaded.sample()
    assert drawn == space.sample() != space.sample()
