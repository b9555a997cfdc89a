"""With several envs, Ornstein-Uhlenbeck noise starts again at every rollout."""

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/stable-baselines3#1618",
    needs="stable-baselines3",
    symptom=WrongValue("the noise on four successive actions"),
    workaround="Wrap the noise in VectorizedActionNoise yourself",
)
def test_ou_noise_restarts_each_rollout(control):
    import numpy as np
    from stable_baselines3 import TD3
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.noise import OrnsteinUhlenbeckActionNoise, VectorizedActionNoise

    # With no randomness, each step halves the distance to the mean.
    noise = OrnsteinUhlenbeckActionNoise(mean=np.array([0.16]), sigma=np.zeros(1), theta=0.5, dt=1)
    model = TD3(
        "MlpPolicy",
        make_vec_env("Pendulum-v1", n_envs=2),
        action_noise=VectorizedActionNoise(noise, 2) if control else noise,
        buffer_size=8,
        learning_starts=0,
        train_freq=1,
        gradient_steps=0,
        policy_kwargs={"net_arch": [4]},
        seed=0,
    )
    # An actor of zeros leaves only the noise in each action.
    model.policy.load_from_vector(0 * model.policy.parameters_to_vector())
    with trigger():
        model.learn(8)
    actions = [round(float(action), 3) for action in model.replay_buffer.actions[:, 0, 0]]
    compare(actions, right=[0.08, 0.12, 0.14, 0.15], wrong=[0.08] * 4)
