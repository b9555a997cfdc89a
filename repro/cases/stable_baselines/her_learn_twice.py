"""Each further learn() of HER relabels the relabelled transitions again."""

from repro import WrongValue, case, compare, trigger

from ._support import algorithm

STEPS, GOALS = 4, 2


@case(
    "hill-a/stable-baselines#734",
    needs="stable-baselines>=2.6",
    module="stable_baselines.her.replay_buffer",
    symptom=WrongValue("the buffer grows by a multiple of what the first call added"),
    workaround="Unwrap the buffer between the calls: her.model.replay_buffer = her.model.replay_buffer.replay_buffer",
    note="The report measures how much slower each call stores a transition; the case checks the cause.",
    causes={
        r"TypeError.*add\(\) missing 1 required positional argument: 'info'": (
            "The wrappers still nest, and since 2.10.1 the inner one needs an argument that the outer does not pass"
        )
    },
)
def test_her_learn_twice(control):
    from stable_baselines.common.bit_flipping_env import BitFlippingEnv

    # Chance does not set this many bits, so each learn() is one whole episode.
    env = BitFlippingEnv(64, continuous=True, max_steps=STEPS)
    her = algorithm("HER")("MlpPolicy", env, algorithm("SAC"), n_sampled_goal=GOALS, goal_selection_strategy="final")
    her.learn(STEPS)
    once = len(her.model.replay_buffer)
    assert once == STEPS * (1 + GOALS)
    if control:
        her.model.replay_buffer = her.model.replay_buffer.replay_buffer
    with trigger():
        her.learn(STEPS)
    # The last step's relabelled copies are not marked done, so the inner wrapper still holds them.
    compare(len(her.model.replay_buffer) - once, right=once, wrong=(once - GOALS) * (1 + GOALS))
