"""check_env() rejects a sound env that was made with an argument that cannot be pickled."""

from repro import Raises, case, trigger


@case(
    "Farama-Foundation/Gymnasium#555",
    needs="gymnasium",
    symptom=Raises(
        "AssertionError",
        "should never happen.*cannot pickle 'generator' object",
        inside="gymnasium.utils.env_checker:check_reset_seed",
    ),
    reporter={"gymnasium": "0.28.1"},
    workaround="Bind the argument in the entry point instead of passing it to make()",
    note="The fix covers the wrapped env only. From 0.29, checking env.unwrapped fails when it is made a second time.",
)
def test_check_env_with_unpicklable_argument(control):
    import gymnasium
    from gymnasium.envs.classic_control import CartPoleEnv
    from gymnasium.utils.env_checker import check_env

    seeds = set()

    class Levels(CartPoleEnv):
        def __init__(self, levels):
            super().__init__()

        def reset(self, seed=None, options=None):
            seeds.add(seed)
            return super().reset(seed=seed, options=options)

    levels = (level for level in range(3))
    gymnasium.register("Levels-v0", entry_point=(lambda: Levels(levels)) if control else Levels)
    env = gymnasium.make("Levels-v0") if control else gymnasium.make("Levels-v0", levels=levels)
    with trigger():
        check_env(env, skip_render_check=True)
    # A check of the seeding that ran to its end has tried a second seed.
    assert len(seeds - {None}) > 1
