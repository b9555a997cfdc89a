"""HER rewards a step that reaches its new goal, but does not mark it as done."""

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/stable-baselines3#627",
    needs="stable-baselines3",
    symptom=WrongValue("the pairs of reward and done flag in a batch, where reaching the goal ends the episode"),
    control="The new goal is the episode's final state, so the old flags still fit",
)
def test_her_keeps_old_done_flags(control):
    import gymnasium
    import numpy as np
    from gymnasium.spaces import Box, Dict, Discrete
    from stable_baselines3 import DQN, HerReplayBuffer

    class Corridor(gymnasium.Env):
        observation_space = Dict({key: Box(0, 3, (1,)) for key in ["observation", "achieved_goal", "desired_goal"]})
        action_space = Discrete(2)

        def compute_terminated(self, achieved_goal, desired_goal, info):
            return (achieved_goal == desired_goal).all(axis=-1)

        def compute_reward(self, achieved_goal, desired_goal, info):
            return self.compute_terminated(achieved_goal, desired_goal, info).astype(np.float32)

        def observe(self):
            here = np.float32([self.position])
            return {"observation": here, "achieved_goal": here, "desired_goal": np.float32([3])}

        def reset(self, seed=None, options=None):
            self.position = 0
            return self.observe(), {}

        def step(self, action):
            self.position += 1
            return self.observe(), float(self.position == 3), self.position == 3, False, {}

    model = DQN(
        "MultiInputPolicy",
        Corridor(),
        buffer_size=16,
        train_freq=1,
        replay_buffer_class=HerReplayBuffer,
        replay_buffer_kwargs={"goal_selection_strategy": "final" if control else "future"},
        seed=0,
    )
    model.learn(6)
    with trigger():
        batch = model.replay_buffer.sample(64)
    pairs = {(batch.rewards[row].item(), batch.dones[row].item()) for row in range(64)}
    compare(pairs, right={(0, 0), (1, 1)}, wrong={(0, 0), (1, 1), (1, 0)})
