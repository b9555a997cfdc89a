"""A rollout thread steps Keras layers whose variables were never initialised."""

import threading

from repro import Raises, case, trigger

from .._tensorflow import graph_mode


@case(
    None,
    # Earlier Keras layers do not use resource variables, or are missing.
    needs="tensorflow>=1.9",
    symptom=Raises(
        "FailedPreconditionError",
        r"Error while reading resource variable (model_1/[^/\s]+/(kernel|bias)) .*"
        r"Resource localhost/\1/\S+ does not exist",
        inside="*.threaded_runner_before_init:unroll",
    ),
    params={"steps": [1, 8]},
    varies="tensorflow",
    workaround="Initialise after building, before the thread starts",
    reporter={"tensorflow": "1.12"},
    note="From the log of a private project. That its layers were built after the initialiser ran is inferred.",
    causes={
        "Could not find variable": "The variable is still uninitialised, but this TensorFlow has reworded the error"
    },
    distilled=True,
)
def test_threaded_runner_before_init(steps, control):
    import numpy as np

    tf = graph_mode()
    session = tf.Session()
    observation = tf.placeholder(tf.float32, [1, 3])

    def policy():
        with tf.name_scope("model"):
            return tf.keras.layers.Dense(4, name="embedding")(observation)

    policy()
    session.run(tf.global_variables_initializer())
    action = policy()
    if control:
        session.run(tf.global_variables_initializer())
    actions = []

    def unroll():
        for _ in range(steps):
            actions.append(session.run(action, {observation: np.ones((1, 3))}))

    # Nothing races: the main thread only waits.
    runner = threading.Thread(target=unroll, name="unroll-0")
    with trigger():
        runner.start()
        runner.join()
    assert [taken.shape for taken in actions] == [(1, 4)] * steps
