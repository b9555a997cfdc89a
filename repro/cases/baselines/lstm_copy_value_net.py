"""An LSTM policy cannot be trained with a copied value network."""

import csv
import os

from repro import Raises, case, trigger

from .._command import command
from .._tensorflow import graph_mode

REPORT = "openai/baselines#579"
# Either the state or the mask is named, whichever TensorFlow misses first.
UNFED = r"You must feed a value for placeholder tensor 'ppo2_model/vf/Placeholder(_1)?'"


@case(
    REPORT,
    needs="baselines>0.1.5",
    module="baselines.run",
    symptom=Raises("InvalidArgumentError", UNFED, inside="baselines.common.policies:step"),
    params={"network": ["lstm"]},
    varies="tensorflow",
    workaround="Pass --value_network=shared",
    reporter={"tensorflow": "1.10"},
    note="No release has baselines.run: name a checkout with --source=PATH to run it.",
)
def test_command(network, control, tmp_path):
    os.environ.update(OPENAI_LOGDIR=str(tmp_path), OPENAI_LOG_FORMAT="csv")
    run = command("baselines.run")
    small = ["--nsteps=8", "--num_timesteps=32", "--nminibatches=1", "--num_env=1", "--log_interval=1"]
    value_network = "shared" if control else "copy"
    with trigger():
        run("--alg=ppo2", "--env=Pendulum-v0", f"--network={network}", f"--value_network={value_network}", *small)
    with (tmp_path / "progress.csv").open() as progress:
        updates = list(csv.DictReader(progress))
    losses = [float(value) for update in updates for name, value in update.items() if name.endswith("value_loss")]
    assert len(losses) == 4 and all(loss > 0 for loss in losses)


@case(
    REPORT,
    needs="tensorflow",
    symptom=Raises("InvalidArgumentError", UNFED, inside="*.lstm_copy_value_net:step"),
    params={"envs": [1, 4]},
    varies="tensorflow",
    control="The value is computed from the policy's own network",
    reporter={"tensorflow": "1.10"},
    note="A maintainer advises --value_network=shared. To test the real command, pass --source=BASELINES_CHECKOUT.",
    distilled=True,
)
def test_distilled(envs, control):
    import numpy as np

    tf = graph_mode()
    observations = tf.placeholder(tf.float32, [envs, 3])
    with tf.variable_scope("ppo2_model"):
        with tf.variable_scope("pi"):
            latent, state, mask = recurrent_network(tf, observations)
        with tf.variable_scope("vf"):
            # A copy makes a state and a mask of its own, which the policy does not know.
            value_latent = latent if control else recurrent_network(tf, observations)[0]
            value = tf.reduce_sum(value_latent, axis=1)
    session = tf.Session()
    session.run(tf.global_variables_initializer())

    def step():
        feed = {observations: np.ones((envs, 3)), state: np.zeros(state.shape.as_list()), mask: np.zeros(envs)}
        return session.run(value, feed)

    with trigger():
        values = step()
    assert values.shape == (envs,) and np.all(values != 0)


def recurrent_network(tf, inputs, units=8):
    envs, width = inputs.shape.as_list()
    mask = tf.placeholder(tf.float32, [envs])
    state = tf.placeholder(tf.float32, [envs, 2 * units])
    memory, hidden = tf.split(state * (1 - tf.expand_dims(mask, 1)), 2, axis=1)
    kernel = tf.get_variable("kernel", [width + units, 4 * units])
    admit, keep, show, news = tf.split(tf.matmul(tf.concat([inputs, hidden], 1), kernel), 4, axis=1)
    memory = tf.sigmoid(keep) * memory + tf.sigmoid(admit) * tf.tanh(news)
    return tf.sigmoid(show) * tf.tanh(memory), state, mask
