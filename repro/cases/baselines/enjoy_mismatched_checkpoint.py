"""enjoy fails obscurely on a checkpoint that has more actions than the game."""

from repro import Raises, case, refused, stopped_at, trigger

from .._command import command

ENJOY = "baselines.deepq.experiments.atari.enjoy"


@case(
    "openai/baselines#98",
    duplicates=["openai/baselines#12", "openai/baselines#66"],
    # These releases cannot be imported with TensorFlow 2. One version of it is enough to show that.
    needs=["baselines<0.1.5", "tensorflow<2.1"],
    module=ENJOY,
    symptom=Raises(
        "InvalidArgumentError",
        r"Assign requires shapes of both tensors to match\. lhs shape= \[(512,)?4\] rhs shape= \[(512,)?6\]",
        inside="baselines.common.tf_util:load_state",
    ),
    params={"network": ["plain", "dueling"]},
    varies="tensorflow",
    workaround="Give the game as many actions as the checkpoint has: Breakout has 6 up to atari-py 0.0.21",
    reporter={"tensorflow": "1.2"},
    note="The control matches the two the other way round, with a checkpoint of 4. 0.1.5 dropped the script.",
)
def test_enjoy_mismatched_checkpoint(network, control, tmp_path):
    enjoy = command(ENJOY)
    saved = write_checkpoint(tmp_path / "saved", network, actions=4 if control else 6)
    arguments = ["--env=Breakout", f"--model-dir={tmp_path}"] + ["--dueling"] * (network == "dueling")
    if not control:
        with trigger(), refused((ValueError, AssertionError, SystemExit), r"(?i)\bactions\b|action space"):
            enjoy(*arguments)
        return
    loaded = []
    # play() needs a display and never returns.
    with trigger(), stopped_at(f"{ENJOY}:play", lambda _: loaded.append(weight_sums())):
        enjoy(*arguments)
    assert loaded == [saved]


def write_checkpoint(path, network, actions):
    import baselines.common.tf_util as tf_util
    import tensorflow as tf
    from baselines import deepq
    from baselines.deepq.experiments.atari.model import dueling_model, model

    with tf.Graph().as_default(), tf_util.make_session(1):
        deepq.build_act(
            make_obs_ph=lambda name: tf_util.Uint8Input((84, 84, 4), name=name),
            q_func=dueling_model if network == "dueling" else model,
            num_actions=actions,
        )
        tf_util.initialize()
        tf_util.save_state(str(path))
        return weight_sums()


def weight_sums():
    import tensorflow as tf

    return [float(array.sum()) for array in tf.get_default_session().run(tf.trainable_variables())]
