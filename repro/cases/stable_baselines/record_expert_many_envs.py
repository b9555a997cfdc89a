"""generate_expert_traj() fails on several environments with vector observations."""

from repro import Raises, case, trigger

from .._envs import toy_env
from ._support import algorithm, vectorized


@case(
    "hill-a/stable-baselines#913",
    # 2.5.0 records from one environment only, and says so.
    needs="stable-baselines>=2.5.1",
    module="stable_baselines.gail.dataset.record_expert",
    # The function's other assertions all have a message.
    symptom=Raises("AssertionError", r"^$", inside="stable_baselines.*:generate_expert_traj"),
    workaround="Pass a single environment as env",
)
def test_record_expert_many_envs(control):
    import numpy as np
    from stable_baselines.gail import generate_expert_traj

    model = algorithm("A2C")("MlpPolicy", vectorized(toy_env, count=2))
    with trigger():
        generate_expert_traj(model, "expert", env=toy_env() if control else None, n_episodes=2)
    recorded = np.load("expert.npz")
    assert (recorded["obs"].shape, recorded["actions"].shape) == ((10, 2), (10, 1))
