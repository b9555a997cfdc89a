"""ACKTR cannot be built with a policy that is both convolutional and recurrent."""

from repro import Raises, case, trigger

from .._envs import box, toy_env
from ._support import algorithm, vectorized, weights


@case(
    "hill-a/stable-baselines#387",
    needs="stable-baselines",
    symptom=Raises(
        "ValueError",
        r"Shape must be rank 2 but is rank 1 for 'kfac/MatMul",
        inside="stable_baselines.acktr.kfac:compute_stats",
    ),
    control="The policy is convolutional but not recurrent",
    causes={
        "'<' not supported between instances of 'NoneType'": (
            "Before 2.4.1, K-FAC fails earlier: it cannot name the operations that share the LSTM's variables"
        )
    },
)
def test_acktr_cnn_lstm_policy(control):
    env = vectorized(lambda: toy_env(box(36, 36, 1, low=0, high=255)), 2)
    with trigger():
        model = algorithm("ACKTR")("CnnPolicy" if control else "CnnLnLstmPolicy", env, n_steps=2)
    before = weights(model)
    model.learn(4)
    assert weights(model) != before
