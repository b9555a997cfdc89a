"""pretrain() cannot be called twice on one model."""

from repro import Raises, case, trigger

from ._support import algorithm, chance_of, expert_dataset, gym_env


@case(
    "hill-a/stable-baselines#538",
    needs="stable-baselines>=2.5",
    module="stable_baselines.gail.dataset.record_expert",
    symptom=Raises("ValueError", r"Variable pretrain/.+/Adam/ already exists", inside="stable_baselines.*:pretrain"),
    params={"algo": ["PPO2", "A2C"]},
    varies="tensorflow",
    workaround="Save and load the model between the calls",
    note="Pull request 1118 fixed it after the last release.",
)
def test_pretrain_twice(algo, control, tmp_path):
    first, second = expert_dataset(tmp_path, action=0), expert_dataset(tmp_path, action=1)
    model = algorithm(algo)("MlpPolicy", gym_env("CartPole-v1"))
    model.pretrain(first, n_epochs=5, learning_rate=0.02)
    assert chance_of(model, 0) > 0.9
    if control:
        model.save("model.pkl")
        model = algorithm(algo).load("model.pkl")
    with trigger():
        model.pretrain(second, n_epochs=5, learning_rate=0.02)
    # Changed weights would prove too little: pretrain() resets them before it trains.
    assert chance_of(model, 1) > 0.9
