"""SAC and TD3 miss the first update if their warm-up ends within a short learn() call."""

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
    note="The count to train_freq restarts with each call. Later short calls do update, each on its first step.",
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
