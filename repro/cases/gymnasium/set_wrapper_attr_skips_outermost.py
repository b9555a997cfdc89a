"""set_wrapper_attr() passes over the outermost wrapper, so a frozen normalization keeps learning."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#1293",
    needs="gymnasium>=1.0",
    symptom=WrongValue("the number of observations in the statistics"),
    workaround="Assign the attribute directly when it belongs to the outermost wrapper",
)
def test_set_wrapper_attr_skips_outermost(control):
    import gymnasium

    env = gymnasium.wrappers.NormalizeObservation(gymnasium.make("CartPole-v1"))
    env.reset(seed=0)
    env.step(0)
    with trigger():
        if control:
            env.update_running_mean = False
        else:
            env.set_wrapper_attr("update_running_mean", False)
    env.step(0)
    compare(round(env.obs_rms.count), right=2, wrong=3)
