"""A2C makes a folder at the path that it is asked to save to."""

from repro import Raises, case, trigger


@case(
    "openai/baselines#301",
    needs="baselines>=0.1.5",
    module="baselines.a2c.policies",
    symptom=Raises("IsADirectoryError", r"Is a directory: '.*model\.pkl'", inside="baselines.a2c.a2c:save"),
    workaround="Save into a folder that exists, after setting baselines.a2c.a2c.make_path = lambda path: None",
    note="The report names ACER too. Pull requests 132 and 308 fixed both after the last release.",
)
def test_save_path_made_a_folder(control, tmp_path):
    import gym.spaces
    import tensorflow as tf
    from baselines.a2c import a2c
    from baselines.a2c.policies import CnnPolicy

    sessions = []

    # The model shows its session only to the policy.
    def policy(session, *arguments, **options):
        sessions.append(session)
        return CnnPolicy(session, *arguments, **options)

    images = gym.spaces.Box(0, 255, (36, 36, 1), dtype="uint8")
    model = a2c.Model(policy, images, gym.spaces.Discrete(2), nenvs=1, nsteps=2)
    values = sessions[0].run(tf.trainable_variables())
    path = str(tmp_path / "model.pkl")
    if control:
        a2c.make_path = lambda path: None
    with trigger():
        model.save(path)
    sessions[0].run(tf.global_variables_initializer())
    model.load(path)
    assert all((now == then).all() for now, then in zip(sessions[0].run(tf.trainable_variables()), values))
