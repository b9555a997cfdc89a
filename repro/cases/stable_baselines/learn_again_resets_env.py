"""Each further call of PPO2.learn() abandons the running episode."""

from repro import WrongValue, case, compare, trigger

from .._envs import toy_env
from ._keywords import accepted
from ._support import algorithm, vectorized


@case(
    "hill-a/stable-baselines#619",
    needs="stable-baselines>=2.0",
    symptom=WrongValue("the second call resets the environment in mid-episode"),
)
def test_learn_again_resets_env():
    env = toy_env(length=100)
    model = algorithm("PPO2")("MlpPolicy", vectorized(lambda: env), n_steps=4, nminibatches=1, noptepochs=1)
    model.learn(4)
    # Not always 4: early releases collect one batch more than they are asked to.
    steps = len(env.actions)
    with trigger():
        model.learn(4, **accepted(model.learn, reset_num_timesteps=False))
    assert len(env.actions) == 2 * steps > 0
    episode = {"resets": env.resets, "steps": env.age}
    compare(episode, right={"resets": 1, "steps": 2 * steps}, wrong={"resets": 2, "steps": steps})
