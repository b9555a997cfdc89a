"""Between episodes, MultiEpisodeParallelEnv gives observations and rewards for different agents."""

from repro import WrongValue, case, compare, trigger

from .._walkers import move, walkers


@case(
    "Farama-Foundation/PettingZoo#1460",
    needs="pettingzoo>=1.24.2",
    symptom=WrongValue("the agents in each of the five results of step()"),
    control="Both episodes have the same agents",
)
def test_episode_boundary_mixes_agents(control):
    from pettingzoo.utils.wrappers import MultiEpisodeParallelEnv

    second = "ab" if control else "ac"
    env = MultiEpisodeParallelEnv(walkers(length=1, teams=["ab", second]), 2)
    env.reset(seed=1)
    with trigger():
        results = env.step({"a": move(1), "b": move(1)})
    # An agent that has left may still be listed, if all five list it.
    compare(
        ["".join(sorted(result)) for result in results],
        right=lambda agents: agents in ([second] * 5, ["abc"] * 5),
        wrong=["ac", "ab", "ab", "ab", "ac"],
    )
    assert env.agents == list(second)
    assert results[1]["a"] == 1
