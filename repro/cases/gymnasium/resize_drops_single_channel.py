"""ResizeObservation drops the channel axis of grey images, though its space keeps it."""

from repro import WrongValue, case, compare, trigger

from ._episodes import replay


@case(
    "Farama-Foundation/Gymnasium#1704",
    # Older builds of OpenCV cannot be imported with numpy 2.
    needs=["gymnasium", "opencv-python-headless>=4.10.0.84"],
    symptom=WrongValue("the shape of the resized image"),
    workaround="Add an ObservationWrapper that reshapes each image to the shape of the space",
)
def test_resize_drops_single_channel(control):
    import gymnasium
    import numpy as np
    from gymnasium.spaces import Box

    class Reshape(gymnasium.ObservationWrapper):
        def observation(self, image):
            return image.reshape(self.observation_space.shape)

    env = gymnasium.wrappers.ResizeObservation(replay(Box(0, 255, (8, 8, 1), np.uint8), [200]), (4, 4))
    if control:
        env = Reshape(env)
    assert env.observation_space.shape == (4, 4, 1)
    with trigger():
        image, _ = env.reset()
    compare(image.shape, right=(4, 4, 1), wrong=(4, 4))
    assert (image == 200).all()
