"""VecVideoRecorder saves every video under the first one's name."""

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/stable-baselines3#2061",
    needs=["stable-baselines3", "moviepy"],
    symptom=WrongValue("the files left by two recordings"),
)
def test_each_video_overwrites_the_last(tmp_path):
    import gymnasium
    import numpy as np
    from gymnasium.spaces import Discrete
    from stable_baselines3.common.vec_env import DummyVecEnv, VecVideoRecorder

    class Blank(gymnasium.Env):
        observation_space, action_space = Discrete(2), Discrete(2)

        def __init__(self):
            self.metadata, self.render_mode = {"render_modes": ["rgb_array"], "render_fps": 4}, "rgb_array"

        def reset(self, seed=None, options=None):
            return 0, {}

        def step(self, action):
            return 0, 0.0, False, False, {}

        def render(self):
            return np.zeros((16, 16, 3), np.uint8)

    env = VecVideoRecorder(DummyVecEnv([Blank]), str(tmp_path), lambda step: step in (0, 4), video_length=2)
    with trigger():
        env.reset()
        for _ in range(6):
            env.step([0])
        env.close()
    videos = sorted(path.stem for path in tmp_path.glob("*.mp4") if path.stat().st_size)
    first, second = "rl-video-step-0-to-step-2", "rl-video-step-4-to-step-6"
    compare(videos, right=[first, second], wrong=[first])
