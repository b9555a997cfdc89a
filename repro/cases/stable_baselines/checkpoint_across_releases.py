"""A model saved by one release does not load in another."""

from repro import Raises, case, trigger

from .._envs import box, toy_env
from ._support import algorithm, vectorized


def save_model(algo, tmp_path):
    import gym.spaces
    import numpy as np

    actions = box(2) if algo == "DDPG" else gym.spaces.Discrete(8)
    model = algorithm(algo)("MlpPolicy", vectorized(lambda: toy_env(box(4), actions)))
    random = np.random.RandomState(0)
    observations = random.uniform(-1, 1, (64, 4))
    untrained = predictions(model, observations)
    # In place of training: weights that no initializer gives, so that a reader which restores nothing fails.
    for variable in model.graph.get_collection("trainable_variables"):
        variable.load(random.normal(0, 0.2, variable.shape.as_list()), model.sess)
    expected = predictions(model, observations)
    assert len(np.unique(expected)) > 1 and not np.allclose(expected, untrained, atol=0.01)
    model.save(str(tmp_path / "model.pkl"))
    np.savez(str(tmp_path / "expected.npz"), observations=observations, actions=expected)


def predictions(model, observations):
    return model.predict(observations, deterministic=True)[0]


@case(
    "araffin/rl-baselines-zoo#43",
    needs="stable-baselines>=2.0",
    symptom=Raises(
        "ModuleNotFoundError",
        r"No module named 'stable_baselines\.ddpg\.memory'",
        inside="stable_baselines.ddpg.ddpg:load",
    ),
    params={"algo": ["PPO2", "DQN", "DDPG"]},
    writer=save_model,
    note=(
        "The changelog's remedy: before loading, put the module that holds ReplayBuffer into sys.modules as "
        "stable_baselines.ddpg.memory, and set its Memory to ReplayBuffer. Then save the model again. "
        "That module is deepq.replay_buffer, and from 2.10.0 common.buffers. "
        "The changelog removes ddpg.memory in 2.6.0, but the published 2.6.0 and 2.7.0 still contain it. "
        "A2C, ACER, ACKTR, PPO1, SAC, TD3 and TRPO are not run."
    ),
    causes={
        "UnpicklingError.*persistent id": "From 2.8.0 a model is a zip archive, but earlier releases expect a pickle",
        "Expected float32 .* of type 'str'": "From 2.6.0 weights are saved by name, and earlier releases expect a list",
        r"TypeError at \S+ddpg\.memory:__init__": "From 2.6.0 DDPG saves memory_limit=None, which earlier releases use",
        r"ValueError at \S+dqn:load|IndexError at \S+:load_parameters": "Release 2.1.0 gave DQN dueling layers",
    },
)
def test_checkpoint_across_releases(algo, tmp_path):
    import numpy as np

    expected = np.load(str(tmp_path / "expected.npz"))
    with trigger():
        model = algorithm(algo).load(str(tmp_path / "model.pkl"))
    actions = predictions(model, expected["observations"])
    assert actions.shape == expected["actions"].shape
    assert np.allclose(actions, expected["actions"], atol=1e-5), "the loaded model predicts other actions"
