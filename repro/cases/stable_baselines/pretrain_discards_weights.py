"""pretrain() resets the weights, discarding what a loaded model had learned."""

from repro import WrongValue, case, compare, trigger

from ._support import algorithm, chance_of, expert_dataset, gym_env, weights


@case(
    "hill-a/stable-baselines#921",
    needs="stable-baselines>=2.5",
    module="stable_baselines.gail.dataset.record_expert",
    symptom=WrongValue("the learned action is back at an even chance"),
    control="Go on with learn() in place of pretrain()",
    reporter={"stable-baselines": "2.9.0"},
    note="The report is open. A maintainer's reply calls this unexpected, but probably intended.",
)
def test_pretrain_discards_weights(control, tmp_path):
    env, dataset = gym_env("CartPole-v1"), expert_dataset(tmp_path, action=0)
    model = algorithm("PPO2")("MlpPolicy", env, n_steps=8, nminibatches=1, noptepochs=1, learning_rate=1e-5)
    model.pretrain(dataset, n_epochs=5, learning_rate=0.02)
    model.save("model.pkl")
    model = algorithm("PPO2").load("model.pkl", env=env)
    assert chance_of(model, 0) > 0.9
    before = weights(model)
    # A rate too small to teach or unteach anything. With the report's rate of zero, doing nothing would pass.
    with trigger():
        if control:
            model.learn(8)
        else:
            model.pretrain(dataset, n_epochs=1, learning_rate=1e-5)
    assert weights(model) != before
    compare(chance_of(model, 0), right=lambda chance: chance > 0.9, wrong=lambda chance: abs(chance - 0.5) < 0.05)
