"""With numpy 2, the continuous LunarLander fails when its main engine fires."""

from repro import Raises, case, trigger


@case(
    "Farama-Foundation/Gymnasium#1142",
    needs=["gymnasium", "box2d", "pygame", "numpy>=1.22"],
    symptom=Raises("TypeError", "Converting from sequence to b2Vec2", inside="gymnasium.envs.box2d.lunar_lander:step"),
    varies="numpy",
    reporter={"gymnasium": "0.29.1"},
)
def test_continuous_lander_on_numpy_2():
    import gymnasium
    import numpy as np

    env = gymnasium.make("LunarLander", continuous=True)
    before, _ = env.reset(seed=0)
    with trigger():
        after = env.step(np.array([1, 0], np.float32))[0]
    # Full thrust outweighs gravity, so the vertical speed rises.
    assert after[3] > before[3]
