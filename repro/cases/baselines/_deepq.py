"""Scaffolding for the cases that train deepq."""

import inspect


class Quiz:
    """Episodes of one step, which show -1 and 1 in turn. Each of the two has its right action in `answers`."""

    def __init__(self, answers):
        import gym.spaces
        import numpy as np

        self.observation_space, self.action_space = gym.spaces.Box(-np.ones(1), np.ones(1)), gym.spaces.Discrete(2)
        self.answers, self.shown = answers, np.ones(1)

    def reset(self):
        self.shown = -self.shown
        return self.shown

    def step(self, action):
        return 0 * self.shown, float(action == self.answers[self.shown.item() > 0]), True, {}


def train(answers):
    """Teach a linear model the quiz. Returns the act function."""
    from baselines import deepq

    if "network" in inspect.signature(deepq.learn).parameters:
        model = {"network": "mlp", "num_layers": 0, "hiddens": [], "dueling": False, "total_timesteps": 150}
    else:
        model = {"q_func": deepq.models.mlp([]), "max_timesteps": 150}
    return deepq.learn(Quiz(answers), lr=0.1, learning_starts=70, exploration_final_eps=1.0, print_freq=None, **model)


def greedy_actions(act):
    import numpy as np

    return act(np.array([[-1.0], [1.0]]), stochastic=False).tolist()
