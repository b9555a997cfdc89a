"""HER with DDPG crashes if it logs before the first episode has ended."""

from repro import Raises, case, trigger

from .._envs import box
from ._goals import corridor
from ._support import algorithm, weights


@case(
    "hill-a/stable-baselines#743",
    needs="stable-baselines>=2.6",
    module="stable_baselines.her.replay_buffer",
    symptom=Raises("ValueError", r"empty range for randrange", inside="stable_baselines.ddpg.ddpg:_get_stats"),
    reporter={"python": "3.6"},
    workaround="Raise log_interval until log_interval * nb_rollout_steps covers an episode",
)
def test_her_ddpg_empty_buffer(control):
    env = corridor(box(1), length=5)
    model = algorithm("HER")("MlpPolicy", env, algorithm("DDPG"), nb_rollout_steps=2, nb_train_steps=1, batch_size=2)
    before = weights(model.model)
    with trigger():
        model.learn(8, log_interval=3 if control else 1)
    assert model.model.num_timesteps == 8
    assert weights(model.model) != before
