"""PPO1 and TRPO cannot be built with an LSTM policy."""

from repro import Raises, case, trigger

from ._support import algorithm, gym_env, weights


@case(
    "hill-a/stable-baselines#140",
    needs="stable-baselines>=2.0",
    symptom=Raises("ValueError", r"be fully defined", inside="stable_baselines.*:lstm"),
    params={"algo": ["PPO1", "TRPO"]},
    workaround="Use A2C for recurrent policies",
    note="The report also names ACKTR and PPO2, which fail for other reasons.",
)
def test_lstm_in_ppo1_and_trpo(algo, control):
    from stable_baselines.common.policies import MlpLstmPolicy

    steps = 2
    algo = "A2C" if control else algo
    batch = {"A2C": "n_steps", "PPO1": "timesteps_per_actorbatch", "TRPO": "timesteps_per_batch"}[algo]
    env = gym_env("CartPole-v1")
    with trigger():
        model = algorithm(algo)(MlpLstmPolicy, env, **{batch: steps})
    before = weights(model)
    model.learn(2 * steps)
    assert weights(model) != before
