"""The env_fns of a vector env from make_vec() cannot make another env."""

from repro import Raises, case, trigger


@case(
    "Farama-Foundation/Gymnasium#1304",
    needs="gymnasium",
    symptom=Raises("TypeError", "unexpected keyword argument 'num_envs'", inside="gymnasium.envs.registration:make"),
    workaround="Call gymnasium.make() with the same id and arguments",
)
def test_make_vec_spoils_env_fns(control):
    import gymnasium

    envs = gymnasium.make_vec("Pendulum-v1", num_envs=2, vectorization_mode="async", g=3.0)
    batch, _ = envs.reset(seed=0)
    envs.close()
    with trigger():
        env = gymnasium.make("Pendulum-v1", g=3.0) if control else envs.env_fns[0]()
    assert env.unwrapped.g == 3
    assert env.reset(seed=0)[0].tolist() == batch[0].tolist()
