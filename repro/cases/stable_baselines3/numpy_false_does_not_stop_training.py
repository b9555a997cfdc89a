"""Training goes on when a callback returns NumPy's False."""

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/stable-baselines3#1706",
    needs="stable-baselines3",
    symptom=WrongValue("the steps taken out of ten, where the callback says stop at the third"),
    params={"algorithm": ["A2C", "DQN"]},
    workaround="Pass the callback's result through bool()",
)
def test_numpy_false_does_not_stop_training(algorithm, control):
    import numpy as np
    import stable_baselines3
    from stable_baselines3.common.callbacks import BaseCallback

    class Stop(BaseCallback):
        def _on_step(self):
            go_on = np.less(self.num_timesteps, 3)
            return bool(go_on) if control else go_on

    options = {"buffer_size": 16, "train_freq": 1} if algorithm == "DQN" else {}
    model = getattr(stable_baselines3, algorithm)("MlpPolicy", "CartPole-v1", seed=0, **options)
    with trigger():
        model.learn(10, callback=Stop())
    compare(model.num_timesteps, right=3, wrong=10)
