"""deepq.learn() cannot be called twice in one process."""

from repro import Raises, case, trigger

from ._deepq import greedy_actions, train


@case(
    "openai/baselines#426",
    needs="baselines",
    module="baselines.deepq",
    symptom=Raises("ValueError", r"Variable deepq/eps already exists", inside="baselines.deepq.*:learn"),
    workaround="Give each run a graph of its own",
)
def test_deepq_learn_twice(control):
    import tensorflow as tf

    assert greedy_actions(train([0, 1])) == [0, 1]
    with (tf.Graph() if control else tf.get_default_graph()).as_default():
        with trigger():
            second = train([1, 0])
        assert greedy_actions(second) == [1, 0]
