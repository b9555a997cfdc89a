"""AsyncVectorEnv cannot be made for float16 observations."""

from repro import Raises, case, trigger

from ._episodes import replay


@case(
    "Farama-Foundation/Gymnasium#1632",
    duplicates=["Farama-Foundation/Gymnasium#1625"],
    needs="gymnasium",
    symptom=Raises("TypeError", "this type has no size", inside="gymnasium.vector.utils.shared_memory:*"),
    workaround="Pass shared_memory=False",
)
def test_async_env_with_float16(control):
    import numpy as np
    from gymnasium.spaces import Box
    from gymnasium.vector import AsyncVectorEnv

    space = Box(0, 1, (2,), np.float16)
    with trigger():
        envs = AsyncVectorEnv([lambda: replay(space, [0.25]), lambda: replay(space, [0.5])], shared_memory=not control)
    batch, _ = envs.reset()
    envs.close()
    assert batch.dtype == np.float16
    assert batch.tolist() == [[0.25, 0.25], [0.5, 0.5]]
