"""A notebook cell that trains PPO2 fails when it is run again."""

from repro import Raises, case, trigger

from .._notebook import notebook

SET_UP = """
import inspect
import gym
from baselines.common.vec_env.dummy_vec_env import DummyVecEnv
from baselines.ppo2 import ppo2
from repro_cases._tensorflow import graph_mode

tf = graph_mode()
if "network" in inspect.signature(ppo2.learn).parameters:
    policy = {"network": "mlp"}
else:
    from baselines.ppo2.policies import MlpPolicy
    policy = {"policy": MlpPolicy}

def weights():
    return [array.tolist() for array in tf.get_default_session().run(tf.trainable_variables())]

class Watched(gym.Wrapper):
    def reset(self):
        return self.env.reset()

    def step(self, action):
        seen.append(weights())
        return self.env.step(action)

session = tf.InteractiveSession()
"""
NEW_GRAPH = """
session.close()
tf.reset_default_graph()
session = tf.InteractiveSession()
"""
TRAIN = """
seen = []
env = DummyVecEnv([lambda: Watched(gym.make({env_id!r}))])
ppo2.learn(env=env, nsteps=8, nminibatches=1, total_timesteps=16, ent_coef=0.0, lr=0.01, **policy)
"""
TRAINED = "assert len(seen) == 16 and seen[0] != seen[-1]"


@case(
    "openai/baselines#548",
    # PPO2 cannot be built with TensorFlow 2. One version of it is enough to show that.
    needs=["baselines>=0.1.5", "tensorflow<2.1"],
    module="baselines.ppo2",
    symptom=Raises("ValueError", r"Variable (ppo2_)?model/\S+ already exists", inside="baselines.ppo2.*:learn"),
    params={"env_id": ["Pendulum-v0", "MountainCarContinuous-v0"]},
    varies="tensorflow",
    workaround="Start the cell with a new graph and session",
    reporter={"tensorflow": "1.9"},
    note=(
        "The report is of a later commit, which reuses the policy's variables and then fails on Adam's. "
        "0.1.5 fails sooner, on the policy's first weights."
    ),
    causes={
        "no attribute 'get_default_session'": (
            "PPO2 is written for graphs and sessions, which TensorFlow 2 keeps only under tf.compat.v1"
        )
    },
    # The kernel imports TensorFlow, so this process has no use for a preloaded one.
    fresh=True,
)
def test_rebuild_in_notebook(env_id, control):
    cell = (NEW_GRAPH if control else "") + TRAIN.format(env_id=env_id)
    with notebook() as run:
        run(SET_UP)
        run(cell)
        run(TRAINED)
        with trigger():
            run(cell)
        run(TRAINED)
