"""An env rebuilt from its spec gets RecordEpisodeStatistics with the default arguments."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#1664",
    needs="gymnasium>=1.0",
    symptom=WrongValue("the key under which the rebuilt env reports an episode"),
    workaround="Add the arguments to the wrapper's entry in the spec's additional_wrappers",
)
def test_spec_forgets_wrapper_arguments(control):
    import gymnasium

    env = gymnasium.make("CartPole-v1", max_episode_steps=1)
    env = gymnasium.wrappers.RecordEpisodeStatistics(env, stats_key="score")
    spec = env.spec
    if control:
        spec.additional_wrappers[-1].kwargs["stats_key"] = "score"
    with trigger():
        twin = gymnasium.make(spec)
    twin.reset(seed=0)
    lengths = {key: episode["l"] for key, episode in twin.step(0)[-1].items()}
    compare(lengths, right={"score": 1}, wrong={"episode": 1})
