"""PPO leaves the success rate out of its log."""

import json

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/stable-baselines3#1867",
    needs="stable-baselines3",
    symptom=WrongValue("the logged success rate, where one episode in four succeeds"),
    duplicates=["DLR-RM/stable-baselines3#1470"],
)
def test_success_rate_not_logged(tmp_path):
    import gymnasium
    from stable_baselines3 import PPO
    from stable_baselines3.common.logger import configure
    from stable_baselines3.common.monitor import Monitor

    outcomes = [True, False, False, False]

    class Judge(gymnasium.Wrapper):
        def step(self, action):
            observation, reward, terminated, truncated, _ = self.env.step(action)
            return observation, reward, terminated, truncated, {"is_success": outcomes.pop()} if truncated else {}

    env = Monitor(Judge(gymnasium.make("CartPole-v1", max_episode_steps=2)), info_keywords=("is_success",))
    model = PPO("MlpPolicy", env, n_steps=8, batch_size=8, n_epochs=1, seed=0)
    model.set_logger(configure(str(tmp_path), ["json"]))
    with trigger():
        model.learn(8)
    logged = json.loads((tmp_path / "progress.json").read_text())
    assert logged["rollout/ep_len_mean"] == 2
    compare(logged.get("rollout/success_rate"), right=0.25, wrong=None)
