"""concat_vec_envs_v1 raises TypeError when asked for more than one CPU."""

from repro import Raises, case, trigger

from .._walkers import walkers


@case(
    "Farama-Foundation/SuperSuit#259",
    needs=["supersuit>=3.8.1", "pettingzoo"],
    symptom=Raises(
        "TypeError",
        "missing 2 required positional arguments: 'obs_space' and 'act_space'",
        inside="supersuit.vector.vector_constructors:concat_vec_envs_v1",
    ),
    workaround="Pass num_cpus=1, which steps all the envs in one process",
    note="3.7.0 to 3.8.0 have several CPUs switched off.",
)
def test_concat_refuses_several_cpus(control):
    import numpy as np
    import supersuit

    pair = supersuit.pettingzoo_env_to_vec_env_v1(walkers())
    with trigger():
        envs = supersuit.concat_vec_envs_v1(pair, 2, num_cpus=1 if control else 2)
    moves = [[-1], [-0.5], [0.5], [1]]
    envs.reset(seed=0)
    observations = envs.step(np.array(moves, np.float32))[0]
    envs.close()
    assert observations.tolist() == moves
