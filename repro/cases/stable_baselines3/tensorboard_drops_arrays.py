"""A NumPy array that is logged never reaches TensorBoard."""

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/stable-baselines3#1634",
    # The TensorBoard of an early release's day cannot be imported on this stack.
    needs=["stable-baselines3", "tensorboard>=2.20"],
    symptom=WrongValue("the sum of each histogram that was written"),
    workaround="Log torch.as_tensor(array)",
)
def test_tensorboard_drops_arrays(control):
    import numpy as np
    import torch
    from stable_baselines3.common.logger import configure
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    array = np.array([1.0, 2.0, 4.0])
    logger = configure("events", ["tensorboard"])
    with trigger():
        logger.record("tensor", torch.ones(3))
        logger.record("array", torch.as_tensor(array) if control else array)
        logger.dump()
    logger.close()
    events = EventAccumulator("events").Reload()
    sums = {tag: events.Histograms(tag)[0].histogram_value.sum for tag in events.Tags()["histograms"]}
    compare(sums, right={"tensor": 3, "array": 7}, wrong={"tensor": 3})
