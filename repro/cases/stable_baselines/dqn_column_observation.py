"""DQN takes observations of shape (5, 1) for pictures and cannot train."""

from repro import case

from ._image_summary import rejected_as_image, train_dqn


@case(
    "hill-a/stable-baselines#189",
    needs="stable-baselines>=2.0",
    symptom=rejected_as_image(5, 1),
    workaround="Flatten the observations",
)
def test_dqn_column_observation(control):
    train_dqn(5, 1, flatten=control)
