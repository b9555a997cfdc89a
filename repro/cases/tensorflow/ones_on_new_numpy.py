"""tf.ones() rejects a shape that holds a tensor, with numpy 1.20 or later."""

from repro import Raises, case, trigger


@case(
    "tensorflow/tensorflow#55626",
    # numpy 1.20 needs Python 3.7, and 1.21 is the last release for it.
    needs=["tensorflow>=1.15,<2", "python>=3.7", "numpy<1.22"],
    symptom=Raises(
        "NotImplementedError",
        r"Cannot convert a symbolic Tensor \(\S*strided_slice:0\) to a numpy array",
        inside="tensorflow*.array_ops:_constant_if_small",
    ),
    varies="numpy",
    reporter={"tensorflow": "1.15"},
    silence_is_the_fix="The failing call is only a shortcut for small constants, and TensorFlow 2 drops the error too",
    note="Install numpy 1.19.5 instead.",
)
def test_ones_on_new_numpy():
    import tensorflow as tf

    batch = tf.placeholder(tf.float32, [None])
    with trigger():
        ones = tf.ones([tf.shape(batch)[0]])
    with tf.Session() as session:
        assert session.run(ones, {batch: [5, 6, 7]}).tolist() == [1, 1, 1]
