"""What the two reports share in which DQN takes a matrix for a picture."""

from repro import Raises, trigger

from .._envs import box, toy_env
from ._support import algorithm, vectorized, weights


def rejected_as_image(rows, columns):
    message = rf"Tensor must be 4-D with last dim 1, 3, or 4, not \[\d+,{rows},{columns}\]"
    return Raises("InvalidArgumentError", message, inside="stable_baselines.deepq.dqn:learn")


def train_dqn(rows, columns, flatten):
    space = box(rows * columns) if flatten else box(rows, columns)
    model = algorithm("DQN")("MlpPolicy", vectorized(lambda: toy_env(space)), learning_starts=4, batch_size=4)
    before, steps = weights(model), []
    with trigger():
        model.learn(20, callback=lambda *_: steps.append(1))
    # The failing step itself may have changed the weights.
    assert len(steps) == 20
    assert weights(model) != before
