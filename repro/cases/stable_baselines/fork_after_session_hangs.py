"""SubprocVecEnv deadlocks when it forks after a TensorFlow session was made."""

from repro import Hangs, case, trigger

from .._envs import box
from ._support import algorithm, gym_env


@case(
    "hill-a/stable-baselines#217",
    needs="stable-baselines",
    symptom=Hangs("stable_baselines.common.vec_env.subproc_vec_env:reset"),
    workaround="Create the SubprocVecEnv before any model or session",
    note="An environment that uses TensorFlow makes it certain: it waits for threads that the fork lost.",
)
def test_fork_after_session_hangs(control):
    from stable_baselines.common.vec_env import SubprocVecEnv

    if not control:
        algorithm("A2C")("MlpPolicy", gym_env("CartPole-v1"))
    env = SubprocVecEnv([tensorflow_env])
    if control:
        algorithm("A2C")("MlpPolicy", gym_env("CartPole-v1"))
    with trigger():
        observations = env.reset()
    env.close()
    assert observations.tolist() == [[0.25]]


def tensorflow_env():
    import gym.spaces
    import tensorflow as tf

    # Imports and building happen here, so that a slow machine cannot pass for a hang.
    session = tf.Session(graph=tf.Graph())
    with session.graph.as_default():
        side = tf.placeholder(tf.float32, [1])
        area = side * side

    class Computed(gym.Env):
        observation_space, action_space = box(1), box(1)

        def reset(self):
            return session.run(area, {side: [0.5]})

    return Computed()
