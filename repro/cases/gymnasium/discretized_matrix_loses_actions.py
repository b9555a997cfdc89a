"""DiscretizeAction offers too few actions for a Box with two axes."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#1703",
    needs="gymnasium>=1.2.1",
    symptom=WrongValue("the number of actions for six values with two bins each"),
    workaround="Flatten the action space with TransformAction first",
)
def test_discretized_matrix_loses_actions(control):
    import gymnasium
    from gymnasium.spaces import Box
    from gymnasium.wrappers import DiscretizeAction, TransformAction

    env = gymnasium.Env()
    env.action_space = Box(0, 1, (2, 3))
    if control:
        env = TransformAction(env, lambda action: action.reshape(2, 3), Box(0, 1, (6,)))
    with trigger():
        env = DiscretizeAction(env, bins=2)
    compare(int(env.action_space.n), right=2**6, wrong=2**2)
    assert len({env.action(index).tobytes() for index in range(2**6)}) == 2**6
