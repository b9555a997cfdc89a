"""PPO1 logs too short a length for an episode that spans two batches."""

import csv

from repro import WrongValue, case, compare, trigger

from .._envs import toy_env
from ._support import algorithm


@case(
    "hill-a/stable-baselines#302",
    needs="stable-baselines",
    symptom=WrongValue("only the steps in the episode's last batch are counted"),
    note="TRPO and GAIL share the code.",
)
def test_episode_length_cut_at_batch(tmp_path):
    from stable_baselines import logger

    logger.configure(str(tmp_path), ["csv"])
    model = algorithm("PPO1")("MlpPolicy", toy_env(length=5), timesteps_per_actorbatch=8, optim_batchsize=8, verbose=1)
    with trigger():
        model.learn(16)
    with (tmp_path / "progress.csv").open() as progress:
        means = [float(row["EpLenMean"]) for row in csv.DictReader(progress)]
    # Of the three episodes that have ended by the second batch, the middle one has 2 steps in it.
    compare(means[:2], right=[5, 5], wrong=[5, (5 + 2 + 5) / 3])
