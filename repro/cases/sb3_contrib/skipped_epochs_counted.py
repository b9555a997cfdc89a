"""train/n_updates counts the epochs that target_kl skipped."""

from repro import WrongValue, case, compare, trigger

from ._support import small_ppo, toy_env


@case(
    "Stable-Baselines-Team/stable-baselines3-contrib#292",
    needs="sb3-contrib",
    symptom=WrongValue("the count for five epochs, and for five that stop in the second"),
    params={"algo": ["MaskablePPO", "RecurrentPPO"]},
)
def test_skipped_epochs_counted(algo):
    # At this rate, the first epoch moves the policy far beyond the limit.
    models = [small_ppo(algo, toy_env(), n_epochs=5, learning_rate=0.1, target_kl=limit) for limit in (None, 1e-5)]
    with trigger():
        for model in models:
            model.learn(8)
    compare([model.logger.name_to_value["train/n_updates"] for model in models], right=[5, 2], wrong=[5, 5])
