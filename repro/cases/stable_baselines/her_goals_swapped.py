"""HER passes the achieved and desired goals to compute_reward() in reverse."""

from repro import WrongValue, case, compare, trigger

from ._goals import corridor
from ._support import algorithm


@case(
    "hill-a/stable-baselines#725",
    needs="stable-baselines>=2.6",
    module="stable_baselines.her.replay_buffer",
    symptom=WrongValue("relabelled rewards are computed from swapped goals"),
    note="A reward that depends only on the distance between the goals is not affected.",
)
def test_her_goals_swapped():
    import gym.spaces

    env = corridor(gym.spaces.Discrete(2), length=3)
    model = algorithm("HER")(
        "MlpPolicy", env, algorithm("DQN"), goal_selection_strategy="final", exploration_fraction=1
    )
    with trigger():
        model.learn(3)
    # So many draws from fifteen transitions miss none.
    _, _, rewards, outcomes, _ = model.replay_buffer.sample(1000)
    stored = {tuple(outcome[1:].tolist()): float(reward) for outcome, reward in zip(outcomes, rewards)}
    # By (achieved, desired). Hindsight's goal is 2, where the last step began; the episode's own was 3.
    compare([stored[1, 2], stored[3, 2]], right=[-1, 1], wrong=[1, -1])
