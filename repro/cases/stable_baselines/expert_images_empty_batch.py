"""ExpertDataset hangs on images whose number is a multiple of the batch size."""

from repro import Hangs, case, trigger


@case(
    None,
    needs="stable-baselines>=2.5",
    module="stable_baselines.gail.dataset.record_expert",
    symptom=Hangs("stable_baselines.gail.dataset.dataset:__next__", after=2),
    workaround="Choose a batch size that divides neither the training nor the validation set",
    note=(
        "The loader's process dies on an extra, empty batch, and the caller waits for it for ever. "
        "Pull request 724 corrected the count of batches, but does not mention the hang."
    ),
)
def test_expert_images_empty_batch(control):
    import cv2
    import numpy as np
    from stable_baselines.gail import ExpertDataset

    steps = 8
    assert cv2.imwrite("frame.png", np.zeros((4, 4, 3), np.uint8))
    np.savez(
        "expert.npz",
        obs=["frame.png"] * steps,
        actions=np.zeros((steps, 1)),
        rewards=np.ones(steps),
        episode_returns=[float(steps)],
        episode_starts=np.arange(steps) == 0,
    )
    dataset = ExpertDataset("expert.npz", train_fraction=0.5, batch_size=3 if control else 2, verbose=0)
    with trigger():
        # One epoch, as pretrain() reads it.
        batches = [dataset.get_next_batch("train") for _ in range(len(dataset.train_loader))]
    assert [len(images) for images, _ in batches] == ([3, 1] if control else [2, 2])
