"""PPO1 ends each episode one step early when it computes returns and advantages."""

from repro import WrongValue, case, compare, stopped_at, trigger

from .._envs import toy_env
from ._support import algorithm


@case(
    "hill-a/stable-baselines#385",
    needs="stable-baselines",
    symptom=WrongValue("the reward of an episode's last step is credited to the next episode"),
    note="TRPO and GAIL share the code.",
)
def test_advantage_crosses_episodes():
    # Undiscounted, the return of a step is the number of steps left in its episode.
    model = algorithm("PPO1")("MlpPolicy", toy_env(length=3), timesteps_per_actorbatch=6, gamma=1.0, lam=1.0)
    batches = []
    with trigger(), stopped_at("stable_baselines.common.dataset:__init__", batches.append):
        model.learn(6)
    returns = [round(value, 3) for value in batches[0]["data_map"]["vtarg"].tolist()]
    compare(returns, right=[3, 2, 1, 3, 2, 1], wrong=[2, 1, 3, 2, 1, 1])
