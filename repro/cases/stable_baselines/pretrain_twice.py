"""pretrain() cannot be called twice on one model."""

from repro import Raises, case, trigger

from ._support import algorithm, gym_env

# Each lesson is a place and an action. A model that knows only one takes the opposite action at the opposite place.
LEFT, RIGHT = (-1.0, 1), (1.0, 1)


@case(
    "hill-a/stable-baselines#538",
    # No model can be built before TensorFlow 1.5, and import_on_tensorflow_2 covers the second series.
    needs=["stable-baselines>=2.5", "tensorflow>=1.5,<2"],
    module="stable_baselines.gail.dataset.record_expert",
    symptom=Raises("ValueError", r"Variable pretrain/.+/Adam/ already exists", inside="stable_baselines.*:pretrain"),
    params={"algo": ["PPO2", "A2C"]},
    varies="tensorflow",
    workaround="Put all demonstrations into one dataset, and call pretrain() once",
    note="Pull request 1118 fixed it after the last release. Even so, each call starts by resetting the weights.",
)
def test_pretrain_twice(algo, control):
    model = algorithm(algo)("MlpPolicy", gym_env("CartPole-v1"))
    if not control:
        model.pretrain(demonstrations([LEFT]), n_epochs=5, learning_rate=0.02)
        assert has_learned(model, *LEFT) and not has_learned(model, *RIGHT)
    lessons = [LEFT, RIGHT] if control else [RIGHT]
    dataset = demonstrations(lessons)
    with trigger():
        model.pretrain(dataset, n_epochs=5, learning_rate=0.02)
    # Changed weights would prove too little: pretrain() resets them before it trains.
    assert all(has_learned(model, *lesson) for lesson in lessons)


def has_learned(model, place, action):
    return model.action_probability([place, 0, 0, 0])[action] > 0.9


def demonstrations(lessons):
    import numpy as np
    from stable_baselines.gail import ExpertDataset

    steps = lessons * 30
    np.savez(
        "expert.npz",
        obs=[[place, 0, 0, 0] for place, _ in steps],
        actions=[[action] for _, action in steps],
        rewards=np.ones(len(steps)),
        episode_returns=[float(len(steps))],
        episode_starts=np.arange(len(steps)) == 0,
    )
    return ExpertDataset("expert.npz", batch_size=16, verbose=0, sequential_preprocessing=True)
