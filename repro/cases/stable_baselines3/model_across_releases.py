"""A model saved by one release does not load in another."""

from repro import Raises, case, trigger


def save_model(kind, tmp_path):
    import numpy as np
    from stable_baselines3 import DQN, PPO

    small = {"batch_size": 4, "policy_kwargs": {"net_arch": [8]}, "seed": 0}
    if kind == "DQN":
        model = DQN("MlpPolicy", "CartPole-v1", buffer_size=8, learning_starts=0, **small)
    else:
        # np.sqrt() returns a numpy scalar, which ends up in the optimizer's state.
        model = PPO("MlpPolicy", "CartPole-v1", lambda left: np.sqrt(1 + left) / 1000, n_steps=4, n_epochs=1, **small)
    model.learn(4)
    # Weights that no initializer gives, so that a reader which restores nothing fails.
    random = np.random.RandomState(0)
    weights = random.normal(size=model.policy.parameters_to_vector().shape).astype(np.float32)
    model.policy.load_from_vector(weights)
    observations = random.normal(size=(32, 4))
    actions = model.predict(observations, deterministic=True)[0]
    assert set(actions) == {0, 1}
    model.save(tmp_path / "model.zip")
    np.savez(tmp_path / "expected.npz", weights=weights, observations=observations, actions=actions)


@case(
    "DLR-RM/stable-baselines3#1900",
    # From 2.6, PyTorch itself refuses the scalar, in releases that do not ask it to.
    needs=["stable-baselines3", "torch>=2.3,<2.6"],
    symptom=Raises(
        "UnpicklingError",
        r"(?s)Weights only load failed.*numpy\.core\.multiarray\.scalar",
        inside="stable_baselines3.common.save_util:load_from_zip_file",
    ),
    params={"kind": ["PPO_numpy_schedule", "DQN"]},
    writer=save_model,
    note="From 2.3.1 the learning rate is saved as a plain float, but 2.8.0 refuses the older files again. "
    "All run on PyTorch 2.5, though releases from 2.9.0 ask for 2.8 or later.",
    causes={
        "parameter group that doesn't match": "From 2.4.0 DQN's optimizer leaves out the target network, which earlier "
        "releases expect in it",
    },
)
def test_model_across_releases(kind, tmp_path):
    import numpy as np
    from stable_baselines3 import DQN, PPO

    expected = np.load(tmp_path / "expected.npz")
    with trigger():
        model = (DQN if kind == "DQN" else PPO).load(tmp_path / "model.zip")
    assert model.policy.parameters_to_vector().tolist() == expected["weights"].tolist()
    assert model.predict(expected["observations"], deterministic=True)[0].tolist() == expected["actions"].tolist()
