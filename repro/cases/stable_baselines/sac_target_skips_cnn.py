"""SAC never updates the convolutional layers of its target network."""

from repro import WrongValue, case, compare, trigger

from .._envs import box, toy_env
from ._support import algorithm


@case(
    "hill-a/stable-baselines#854",
    needs="stable-baselines>=2.4",
    module="stable_baselines.sac",
    symptom=WrongValue("the target's feature extractor stays behind while its head follows"),
)
def test_sac_target_skips_cnn():
    sac = algorithm("SAC")
    env = toy_env(box(36, 36, 1, low=0, high=255), box(1))
    # With tau=1 every update is a plain copy.
    model = sac("CnnPolicy", env, tau=1.0, learning_starts=2, batch_size=2)
    before = weights_under(model, "target/values_fn")
    with trigger():
        model.learn(4)
    source, target = weights_under(model, "model/values_fn"), weights_under(model, "target/values_fn")
    assert target != before
    behind = {name.split("/")[0] for name in target if target[name] != source[name]}
    compare(sorted(behind), right=[], wrong=["c1", "c2", "c3", "fc1"])


def weights_under(model, scope):
    """The values of the trainable variables in this scope, by their names within it."""
    import tensorflow as tf

    variables = model.graph.get_collection(tf.GraphKeys.TRAINABLE_VARIABLES, scope + "/")
    assert variables, "no variable in " + scope
    arrays = model.sess.run({variable.op.name[len(scope) + 1 :]: variable for variable in variables})
    return {name: array.tolist() for name, array in arrays.items()}
