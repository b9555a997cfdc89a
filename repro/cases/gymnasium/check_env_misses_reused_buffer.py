"""check_env() accepts an env that ignores its seed, if the env reuses its observation array."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#1681",
    needs="gymnasium",
    symptom=WrongValue("the checker has no complaint"),
    workaround="Return a copy of the array",
)
def test_check_env_misses_reused_buffer(control):
    import gymnasium
    import numpy as np
    from gymnasium.spaces import Box, Discrete
    from gymnasium.utils.env_checker import check_env

    resets = np.zeros(1, np.float32)

    class Counter(gymnasium.Env):
        observation_space, action_space = Box(0, 99), Discrete(2)

        def reset(self, seed=None, options=None):
            super().reset(seed=seed)
            resets[0] += 1
            return resets.copy() if control else resets, {}

        def step(self, action):
            return np.zeros(1, np.float32), 0.0, False, False, {}

    # Only an env with a spec is checked for determinism.
    gymnasium.register("Counter-v0", entry_point=Counter)
    env, complaint = gymnasium.make("Counter-v0").unwrapped, ""
    with trigger():
        try:
            check_env(env, skip_render_check=True)
        except AssertionError as error:
            complaint = str(error)
    compare(complaint, right=lambda text: "non-deterministic" in text, wrong="")
