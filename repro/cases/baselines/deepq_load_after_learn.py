"""A deepq model cannot be loaded in a process that has built one for training."""

from repro import Raises, case, trigger

from ._deepq import greedy_actions, train


@case(
    "openai/baselines#17",
    needs="baselines",
    module="baselines.deepq.simple",
    symptom=Raises("ValueError", r"Variable deepq/eps already exists", inside="baselines.deepq.simple:load"),
    workaround="Load into a graph of its own",
    note="The loaded model only acts: no release can train it further.",
)
def test_deepq_load_after_learn(control):
    import tensorflow as tf
    from baselines import deepq

    trained = train([1, 0])
    assert greedy_actions(trained) == [1, 0]
    trained.save("model.pkl")
    with (tf.Graph() if control else tf.get_default_graph()).as_default():
        with trigger():
            loaded = deepq.load("model.pkl")
        assert greedy_actions(loaded) == [1, 0]
