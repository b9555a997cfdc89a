"""At the end of a rollout, a callback's locals hold the values of the step before."""

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/stable-baselines3#864",
    needs="stable-baselines3",
    symptom=WrongValue("the value that the callback sees for the last observation"),
)
def test_rollout_end_sees_stale_values():
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.callbacks import BaseCallback

    seen = {}

    class Watch(BaseCallback):
        def _on_step(self):
            seen["before"] = self.locals["values"].item()
            return True

        def _on_rollout_end(self):
            with torch.no_grad():
                seen["last"] = self.model.policy.predict_values(torch.as_tensor(self.locals["new_obs"])).item()
            seen["given"] = self.locals["values"].item()

    model = PPO("MlpPolicy", "CartPole-v1", n_steps=4, batch_size=4, n_epochs=1, seed=0)
    with trigger():
        model.learn(4, callback=Watch())
    assert seen["last"] != seen["before"]
    compare(seen["given"], right=seen["last"], wrong=seen["before"])
