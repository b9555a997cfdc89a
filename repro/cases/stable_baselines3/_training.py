"""The smallest off-policy training run."""

from repro import trigger


def assert_sac_trains(env):
    """Train SAC inside the trigger, and assert that its weights moved."""
    from stable_baselines3 import SAC

    model = SAC("MlpPolicy", env, buffer_size=16, learning_starts=2, batch_size=2, policy_kwargs={"net_arch": [4]})
    before = model.policy.parameters_to_vector().tolist()
    with trigger():
        model.learn(4)
    assert model.policy.parameters_to_vector().tolist() != before
