"""ACKTR cannot be built with a recurrent policy."""

from repro import Raises, case, trigger

from ._keywords import accepted
from ._support import algorithm, gym_env, weights


@case(
    "hill-a/stable-baselines#70",
    needs="stable-baselines>=2.0",
    # K-FAC names every op that it does not know None, and then sorts the names.
    symptom=Raises(
        "TypeError",
        "'<' not supported between instances of 'NoneType' and 'NoneType'",
        inside="stable_baselines.acktr.kfac:_search_factors",
    ),
)
def test_acktr_recurrent_policy():
    acktr, env = algorithm("ACKTR"), gym_env("CartPole-v1", count=2)
    small = accepted(acktr, policy_kwargs={"n_lstm": 4, "layers": [4]})
    with trigger():
        model = acktr("MlpLnLstmPolicy", env, n_steps=2, **small)
    before = weights(model)
    model.learn(4)
    assert weights(model) != before
