"""With squash_output, PPO trains on actions in [-1, 1] whatever the env's bounds."""

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/stable-baselines3#1592",
    needs="stable-baselines3",
    symptom=WrongValue("the env's action over the policy's, where the bounds are [-2, 2]"),
    workaround="Wrap the env in RescaleAction(env, -1, 1)",
)
def test_squashed_actions_not_rescaled(control):
    import gymnasium
    from stable_baselines3 import PPO

    received = []

    class Record(gymnasium.ActionWrapper):
        def action(self, action):
            received.append(float(action[0]))
            return action

    env = Record(gymnasium.make("Pendulum-v1"))
    if control:
        env = gymnasium.wrappers.RescaleAction(env, -1, 1)
    squashed = {"squash_output": True, "net_arch": [4]}
    model = PPO("MlpPolicy", env, n_steps=4, batch_size=4, n_epochs=1, use_sde=True, policy_kwargs=squashed, seed=0)
    with trigger():
        model.learn(4)
    chosen = model.rollout_buffer.actions.ravel().tolist()
    compare([round(received[step] / chosen[step], 2) for step in range(4)], right=[2] * 4, wrong=[1] * 4)
