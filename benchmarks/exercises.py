"""For each library, a script that imports it and does a little work, in a form that suits all its releases."""

_STEP = "env.reset()\nassert len(env.step(env.action_space.sample())) in (4, 5)\n"
# Imported by name, so that we add nothing for a plain import that uv's environment would lack.
_THEIR_GYM = "import sys\ngym = sys.modules.get('gymnasium') or sys.modules['gym']\n"

EXERCISES = {
    "ale-py": "import ale_py\nale = ale_py.ALEInterface()\nale.setInt('frame_skip', 3)\nassert ale.getInt('frame_skip') == 3\n",
    "cpprb": "import cpprb\nbuffer = cpprb.ReplayBuffer(8, {'rew': {}})\nbuffer.add(rew=1)\nassert buffer.sample(2)['rew'].sum() == 2\n",
    "dm-env": "import dm_env.specs\nspec = dm_env.specs.DiscreteArray(3)\nspec.validate(spec.generate_value())\n",
    "gym": f"import gym\nenv = gym.make('MountainCar-v0')\n{_STEP}",
    "gymnasium": f"import gymnasium\nenv = gymnasium.make('MountainCar-v0')\n{_STEP}",
    "highway-env": f"import highway_env.envs\nenv = highway_env.envs.HighwayEnv()\n{_STEP}",
    "minigrid": f"import minigrid.envs\nenv = minigrid.envs.EmptyEnv(size=5)\n{_STEP}",
    "mo-gymnasium": f"import mo_gymnasium\nenv = mo_gymnasium.make('fishwood-v0')\n{_STEP}",
    "pettingzoo": (
        "import importlib, pettingzoo\nmodule = importlib.import_module('pettingzoo.utils.agent_selector')\n"
        "order = getattr(module, 'AgentSelector', None) or module.agent_selector\nassert order(['a', 'b']).next() == 'a'\n"
    ),
    "rlcard": "import rlcard\nenv = rlcard.make('blackjack')\nassert (getattr(env, 'reset', None) or env.init_game)()\n",
    "stable-baselines3": (
        "import stable_baselines3\nagent = stable_baselines3.A2C('MlpPolicy', 'MountainCar-v0').learn(10)\n"
        "assert agent.num_timesteps >= 10\n"
    ),
    "supersuit": (
        f"import supersuit\n{_THEIR_GYM}wrap = next(name for name in dir(supersuit) if name.startswith('flatten'))\n"
        f"env = getattr(supersuit, wrap)(gym.make('MountainCar-v0'))\n{_STEP}"
    ),
    "tianshou": "import tianshou.data\nassert len(tianshou.data.Batch(rew=[1.0, 2.0])) == 2\n",
}
