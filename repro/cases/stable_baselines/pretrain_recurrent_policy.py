"""pretrain() does not feed the state and mask of a recurrent policy."""

from repro import Raises, case, trigger

from ._support import algorithm, expert_dataset, gym_env

# A recurrent policy takes one observation for each environment, so this is the dataset's batch size.
ENVS = 16


@case(
    "hill-a/stable-baselines#391",
    needs="stable-baselines>=2.5",
    module="stable_baselines.gail.dataset.record_expert",
    symptom=Raises(
        "InvalidArgumentError",
        # Whichever TensorFlow misses first is named.
        r"You must feed a value for placeholder tensor 'input_1/(dones|masks|states)_ph'",
        inside="stable_baselines.*:pretrain",
    ),
    control="The policy is not recurrent",
)
def test_pretrain_recurrent_policy(control, tmp_path):
    import numpy as np

    policy, options = ("MlpPolicy", {}) if control else ("MlpLnLstmPolicy", {"n_lstm": 8})
    model = algorithm("PPO2")(policy, gym_env("CartPole-v1", ENVS), n_steps=1, policy_kwargs=options)
    dataset = expert_dataset(tmp_path, action=1)
    with trigger():
        model.pretrain(dataset, n_epochs=10, learning_rate=0.02)
    assert model.action_probability(np.zeros((ENVS, 4)))[:, 1].min() > 0.9
