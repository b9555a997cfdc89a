"""After reset(seed=0), the multi-episode wrappers leave later episodes unseeded."""

from repro import WrongValue, case, compare, trigger

from .._walkers import move, walkers


@case(
    "Farama-Foundation/PettingZoo#1440",
    duplicates=["Farama-Foundation/PettingZoo#1459"],
    needs="pettingzoo>=1.24.2",
    symptom=WrongValue("the seeds of three episodes"),
    params={"api": ["aec", "parallel"]},
    workaround="Start from a seed above 0",
)
def test_seed_zero_dropped_between_episodes(api, control):
    from pettingzoo.utils.conversions import parallel_to_aec
    from pettingzoo.utils.wrappers import MultiEpisodeEnv, MultiEpisodeParallelEnv

    inner, seed = walkers(length=1, teams=["a"]), 1 if control else 0
    if api == "aec":
        env, actions = MultiEpisodeEnv(parallel_to_aec(inner), 3), [move(1), None] * 2
    else:
        env, actions = MultiEpisodeParallelEnv(inner, 3), [{"a": move(1)}] * 2
    env.reset(seed=seed)
    with trigger():
        for action in actions:
            env.step(action)
    compare(inner.seeds, right=[seed, seed + 1, seed + 2], wrong=[0, None, None])
