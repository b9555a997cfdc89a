"""With PyTorch 1.13, a model that was just saved does not load."""

from repro import Raises, case, trigger


@case(
    "DLR-RM/stable-baselines3#1911",
    needs="stable-baselines3",
    symptom=Raises(
        "UnpicklingError",
        r"(?s)Weights only load failed.*Unsupported operand 71",
        inside="stable_baselines3.common.save_util:load_from_zip_file",
    ),
    varies="torch",
    reporter={"stable-baselines3": "2.3.0", "torch": "1.13"},
    note="Fixed in 2.3.2. Releases from 2.8.0 fail again, but do not accept this PyTorch: "
    "from 2.5.0 they ask for 2.3 or later, and from 2.9.0 for 2.8 or later.",
)
def test_weights_only_on_old_torch():
    from stable_baselines3 import PPO

    saved = PPO("MlpPolicy", "CartPole-v1", n_steps=8, batch_size=8, n_epochs=1, seed=0)
    before = saved.policy.parameters_to_vector().tolist()
    saved.learn(8).save("model.zip")
    with trigger():
        model = PPO.load("model.zip")
    assert model.policy.parameters_to_vector().tolist() == saved.policy.parameters_to_vector().tolist() != before
