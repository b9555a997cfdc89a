"""A small PettingZoo parallel env that shows what was done to it."""


def walkers(length=2, teams=("ab",), endings=("truncated",), bound=float("inf")):
    """Each agent starts at 0, moves by its action, sees its position and earns 1 a step.

    An episode has `length` steps, and ends with the flags in `endings`. The `teams` take turns, one episode each.
    The env keeps the `seeds` of its resets.
    """
    import numpy as np
    import pettingzoo
    from gymnasium.spaces import Box

    class Walkers(pettingzoo.ParallelEnv):
        def __init__(self):
            self.metadata, self.render_mode = {"name": "walkers"}, None
            self.possible_agents = sorted(set("".join(teams)))
            self.positions, self.moves = Box(-bound, bound, (1,)), Box(-1, 1, (1,))
            self.seeds = []

        def observation_space(self, agent):
            return self.positions

        def action_space(self, agent):
            return self.moves

        def reset(self, seed=None, return_info=False, options=None):
            self.agents = list(teams[len(self.seeds) % len(teams)])
            self.seeds.append(seed)
            self.age, self.at = 0, {agent: np.zeros(1, np.float32) for agent in self.agents}
            # Before 1.23 the infos came only on request.
            if pettingzoo.__version__.startswith("1.22.") and not return_info:
                return self.at
            return self.at, {agent: {} for agent in self.agents}

        def step(self, actions):
            self.age += 1
            self.at = {agent: self.at[agent] + actions[agent] for agent in self.agents}
            over = self.age == length
            if over:
                self.agents = []
            return (
                self.at,
                dict.fromkeys(self.at, 1.0),
                dict.fromkeys(self.at, over and "terminated" in endings),
                dict.fromkeys(self.at, over and "truncated" in endings),
                {agent: {} for agent in self.at},
            )

    return Walkers()


def move(distance):
    import numpy as np

    return np.array([distance], np.float32)
