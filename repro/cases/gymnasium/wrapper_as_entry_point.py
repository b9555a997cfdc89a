"""make() refuses an env whose entry point is a Wrapper class."""

from repro import Raises, case, trigger


@case(
    "Farama-Foundation/Gymnasium#1672",
    needs="gymnasium",
    symptom=Raises("InvalidMetadata", "metadata to be dict", inside="gymnasium.envs.registration:make"),
    duplicates=["Farama-Foundation/Gymnasium#967"],
    workaround="Register a function that returns the wrapper",
)
def test_wrapper_as_entry_point(control):
    import gymnasium

    class Generous(gymnasium.RewardWrapper):
        def __init__(self):
            super().__init__(gymnasium.make("CartPole-v1"))

        def reward(self, reward):
            return 10 * reward

    def create():
        return Generous()

    gymnasium.register("Generous-v0", entry_point=create if control else Generous)
    with trigger():
        env = gymnasium.make("Generous-v0")
    env.reset(seed=0)
    assert env.step(0)[1] == 10
