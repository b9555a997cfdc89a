"""RescaleAction still advertises the action bounds of the env that it wraps."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#568",
    duplicates=["Farama-Foundation/Gymnasium#266", "Farama-Foundation/Gymnasium#460"],
    needs="gymnasium",
    symptom=WrongValue("the bounds of the wrapper's action space"),
    reporter={"gymnasium": "0.28.1"},
    workaround="Set the wrapper's action_space yourself",
)
def test_rescaled_actions_keep_old_bounds(control):
    import gymnasium

    pendulum = gymnasium.make("Pendulum-v1")
    with trigger():
        env = gymnasium.wrappers.RescaleAction(pendulum, 0.0, 1.0)
    if control:
        env.action_space = gymnasium.spaces.Box(0, 1, (1,))
    bounds = [env.action_space.low, env.action_space.high]
    compare([bound.item() for bound in bounds], right=[0, 1], wrong=[-2, 2])
    assert [env.action(bound).item() for bound in bounds] == [-2, 2]
