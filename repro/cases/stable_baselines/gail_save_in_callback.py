"""Saving GAIL from a callback drops its expert data, and training crashes."""

from repro import Raises, case, trigger

from ._support import algorithm, expert_dataset, gym_env, weights


@case(
    "hill-a/stable-baselines#830",
    needs="stable-baselines>=2.5",
    module="stable_baselines.gail.dataset.record_expert",
    symptom=Raises(
        "AttributeError", r"'NoneType' object has no attribute 'process'", inside="stable_baselines.*:get_next_batch"
    ),
    workaround="Call dataset.init_dataloader(timesteps_per_batch // d_step) after each save",
)
def test_gail_save_in_callback(control, tmp_path):
    steps, checkpoint = 16, tmp_path / "checkpoint.pkl"
    dataset = expert_dataset(tmp_path, action=0)
    model = algorithm("GAIL")("MlpPolicy", gym_env("CartPole-v1"), dataset, timesteps_per_batch=steps, g_step=1)

    # What CheckpointCallback does, in the form that releases before 2.10 also take.
    def save_once(_locals, _globals):
        if not checkpoint.exists():
            model.save(str(checkpoint))
            if control:
                dataset.init_dataloader(steps)
        return True

    # Before 2.7, GAIL holds a TRPO model instead of being one.
    learner = getattr(model, "trpo", model)
    before = weights(learner, "adversary")
    with trigger():
        model.learn(steps, callback=save_once)
    assert checkpoint.exists()
    # The policy is trained before the expert data is read, and the discriminator after.
    assert weights(learner, "adversary") != before
