"""DQN cannot train on observations with two axes."""

from repro import case

from ._image_summary import rejected_as_image, train_dqn


@case(
    "hill-a/stable-baselines#88",
    needs="stable-baselines>=2.0",
    symptom=rejected_as_image(5, 14),
    workaround="Flatten the observations",
)
def test_dqn_matrix_observation(control):
    train_dqn(5, 14, flatten=control)
