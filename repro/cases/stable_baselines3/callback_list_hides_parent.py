"""StopTrainingOnRewardThreshold fails inside a CallbackList for a new best model."""

from repro import Raises, case, trigger


@case(
    "DLR-RM/stable-baselines3#1791",
    needs="stable-baselines3",
    symptom=Raises(
        "AssertionError", "must be used with an .*EvalCallback", inside="stable_baselines3.*callbacks:_on_step"
    ),
    reporter={"stable-baselines3": "2.2.1"},
    workaround="Set the callback's parent to the EvalCallback yourself",
)
def test_callback_list_hides_parent(control):
    from stable_baselines3 import A2C
    from stable_baselines3.common.callbacks import CallbackList, EvalCallback, StopTrainingOnRewardThreshold
    from stable_baselines3.common.env_util import make_vec_env

    def steps_until(threshold):
        stop = StopTrainingOnRewardThreshold(reward_threshold=threshold)
        evaluation = EvalCallback(make_vec_env("CartPole-v1"), CallbackList([stop]), n_eval_episodes=1, eval_freq=2)
        if control:
            stop.parent = evaluation
        model = A2C("MlpPolicy", "CartPole-v1", seed=0)
        with trigger():
            model.learn(5, callback=evaluation)
        return model.num_timesteps

    # Every CartPole episode earns 1, so the first evaluation must stop the training. None earns 501.
    assert steps_until(1) == 2
    assert steps_until(501) == 5
