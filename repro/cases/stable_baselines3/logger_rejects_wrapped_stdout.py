"""A verbose model cannot train when sys.stdout is a wrapper, such as colorama's."""

import contextlib
import io

from repro import Raises, case, trigger


@case(
    "DLR-RM/stable-baselines3#1598",
    needs="stable-baselines3",
    symptom=Raises("ValueError", "Expected file or str, got", inside="stable_baselines3.common.logger:__init__"),
)
def test_logger_rejects_wrapped_stdout():
    from stable_baselines3 import A2C

    screen = io.StringIO()

    class Wrapper:
        def __getattr__(self, name):
            return getattr(screen, name)

    model = A2C("MlpPolicy", "CartPole-v1", verbose=1, seed=0)
    with trigger(), contextlib.redirect_stdout(Wrapper()):
        model.learn(5, log_interval=1)
    assert "total_timesteps" in screen.getvalue()
