"""A numpy integer seed is refused as "not an integer", with no word on its type."""

from repro import Raises, case, trigger


@case(
    "openai/gym#3127",
    needs="gym",
    symptom=Raises("Error", r"non-negative integer or omitted, not \d+$", inside="gym.utils.seeding:np_random"),
    reporter={"gym": "0.26.2"},
    workaround="Convert the seed with int()",
)
def test_numpy_seed_refusal_unclear(control):
    import gym
    import numpy as np

    def start(seed):
        env = gym.make("CartPole-v1").unwrapped
        if hasattr(env, "seed"):
            env.seed(seed)
            return env.reset().tolist()
        return env.reset(seed=seed)[0].tolist()

    expected = start(42)
    with trigger():
        try:
            assert start(42 if control else np.int64(42)) == expected
        except gym.error.Error as error:
            # The report asks for no more than a refusal that names the type.
            if control or "int64" not in str(error):
                raise
