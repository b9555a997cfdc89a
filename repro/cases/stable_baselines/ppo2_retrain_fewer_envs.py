"""A loaded PPO2 model cannot be trained after set_env() with fewer environments."""

from repro import Raises, case, trigger

from ._support import algorithm, gym_env, weights


@case(
    "hill-a/stable-baselines#1132",
    needs="stable-baselines",
    symptom=Raises(
        "IndexError", r"index \d+ is out of bounds for axis 0 with size \d+", inside="stable_baselines.ppo2.*:learn"
    ),
    workaround="Pass the new environment to load()",
    note="Pull request 1133 fixed it after the last release.",
)
def test_ppo2_retrain_fewer_envs(control):
    ppo2 = algorithm("PPO2")
    ppo2("MlpPolicy", gym_env("CartPole-v1", 2), n_steps=4, nminibatches=1).learn(8).save("model.pkl")
    single = gym_env("CartPole-v1")
    if control:
        model = ppo2.load("model.pkl", env=single)
    else:
        model = ppo2.load("model.pkl")
        model.set_env(single)
    before = weights(model)
    with trigger():
        model.learn(8)
    assert weights(model) != before
