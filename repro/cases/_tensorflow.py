"""Scaffolding for cases that use TensorFlow directly."""


def graph_mode():
    """The first series' API, on any TensorFlow."""
    import tensorflow as tf

    if tf.__version__.startswith("1."):
        return tf
    tf.compat.v1.disable_eager_execution()
    return tf.compat.v1
