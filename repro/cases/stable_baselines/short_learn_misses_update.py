"""SAC and TD3 miss updates when learn() calls are shorter than train_freq."""

from repro import WrongValue, case, compare, trigger

from .._envs import box, toy_env
from ._support import algorithm, weights


@case(
    "hill-a/stable-baselines#754",
    # 2.4.0 has SAC, but cannot carry the step count from one call to the next.
    needs="stable-baselines>=2.4.1",
    module="stable_baselines.sac",
    symptom=WrongValue("the update that is due changes no weight"),
    params={"algo": ["SAC", "TD3"]},
    param_needs={"TD3": "stable-baselines>=2.7"},
    workaround="Make each call a multiple of train_freq steps",
    note="The count restarts with each call, so after the warm-up such calls update on their first step instead.",
)
def test_short_learn_misses_update(algo, control):
    env = toy_env(action_space=box(1))
    model = algorithm(algo)("MlpPolicy", env, train_freq=5, learning_starts=5, gradient_steps=1, batch_size=2)
    before = weights(model)
    steps = 5 if control else 3
    with trigger():
        for _ in range(2):
            model.learn(steps, reset_num_timesteps=False)
    assert model.num_timesteps == 2 * steps
    compare("unchanged" if weights(model) == before else "updated", right="updated", wrong="unchanged")
