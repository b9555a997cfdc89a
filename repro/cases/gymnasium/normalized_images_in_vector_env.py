"""A vector env cannot batch byte observations after NormalizeObservation."""

from repro import Raises, case, trigger


@case(
    "Farama-Foundation/Gymnasium#415",
    needs="gymnasium",
    symptom=Raises(
        "TypeError", r"Cannot cast .*float64.* to .*uint8", inside="gymnasium.vector.sync_vector_env:reset*"
    ),
    reporter={"gymnasium": "0.28.1"},
    workaround="Give the wrapper an unbounded float observation_space",
)
def test_normalized_images_in_vector_env(control):
    import gymnasium
    import numpy as np
    from gymnasium.spaces import Box, Discrete

    class Camera(gymnasium.Env):
        observation_space, action_space = Box(0, 255, (2, 2), np.uint8), Discrete(2)

        def reset(self, seed=None, options=None):
            return np.full((2, 2), 200, np.uint8), {}

    env = gymnasium.wrappers.NormalizeObservation(Camera())
    if control:
        env.observation_space = Box(-np.inf, np.inf, (2, 2), np.float64)
    envs = gymnasium.vector.SyncVectorEnv([lambda: env])
    with trigger():
        batch, _ = envs.reset()
    assert batch.shape == (1, 2, 2)
    assert ((batch > 0) & (batch < 1)).all()
