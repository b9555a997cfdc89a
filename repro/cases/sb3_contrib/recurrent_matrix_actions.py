"""RecurrentPPO cannot train on an env whose actions are matrices."""

from repro import Raises, case, trigger

from ._support import small_ppo, toy_env, weights


@case(
    "Stable-Baselines-Team/stable-baselines3-contrib#317",
    needs="sb3-contrib",
    symptom=Raises(
        "ValueError",
        r"could not be broadcast together with shapes \(1,6\) \(2,3\)",
        inside="sb3_contrib.ppo_recurrent.ppo_recurrent:collect_rollouts",
    ),
    workaround="Declare a flat action space, and reshape each action in an ActionWrapper",
)
def test_recurrent_matrix_actions(control):
    import gymnasium
    from gymnasium.spaces import Box

    class Flat(gymnasium.ActionWrapper):
        action_space = Box(-1, 1, (6,))

        def action(self, action):
            return action.reshape(2, 3)

    env = toy_env(Box(-1, 1, (2, 3)))
    model = small_ppo("RecurrentPPO", Flat(env) if control else env)
    before = weights(model)
    with trigger():
        model.learn(8)
    assert [action in env.action_space for action in env.actions] == [True] * 8
    assert weights(model) != before
