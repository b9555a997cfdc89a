"""A small env and small models."""


def toy_env(action_space=None):
    """Episodes of one step, of which the nth earns n. It keeps the `actions` that it was given."""
    import gymnasium
    import numpy as np

    class Toy(gymnasium.Env):
        def __init__(self):
            self.observation_space = gymnasium.spaces.Box(-1, 1, (2,))
            self.action_space = gymnasium.spaces.Discrete(2) if action_space is None else action_space
            self.actions = []

        def reset(self, seed=None, options=None):
            return np.ones(2, np.float32), {}

        def step(self, action):
            self.actions.append(action)
            return np.ones(2, np.float32), len(self.actions), True, False, {}

        def action_masks(self):
            return np.ones(self.action_space.n, bool)

    return Toy()


def small_ppo(algo, env, **settings):
    """MaskablePPO or RecurrentPPO. Unless `settings` differ, a rollout is one minibatch of eight steps."""
    import sb3_contrib

    policy, network = "MlpPolicy", {"net_arch": [4]}
    if algo == "RecurrentPPO":
        policy, network = "MlpLstmPolicy", {"net_arch": [4], "lstm_hidden_size": 4}
    settings = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, **settings}
    return getattr(sb3_contrib, algo)(policy, env, policy_kwargs=network, seed=0, **settings)


def weights(model):
    return model.policy.parameters_to_vector().tolist()
