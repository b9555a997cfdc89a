"""AsyncVectorEnv.step() waits forever when given fewer actions than envs."""

from repro import Hangs, case, refused, trigger


@case(
    "Farama-Foundation/Gymnasium#1417",
    needs="gymnasium",
    symptom=Hangs("gymnasium.vector.async_vector_env:step_wait", after=2),
    reporter={"gymnasium": "1.1.1"},
)
def test_too_few_actions_hang():
    import gymnasium
    import numpy as np

    envs = gymnasium.vector.AsyncVectorEnv([lambda: gymnasium.make("CartPole-v1")] * 2)
    envs.reset(seed=0)
    assert envs.step(np.array([0, 1]))[1].tolist() == [1, 1]
    with trigger(), refused(ValueError, "shorter|actions"):
        envs.step(np.array([0]))
    envs.close(terminate=True)
