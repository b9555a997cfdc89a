"""A lap of CarRacing without the thousand rendered frames that driving it takes."""

from repro import trigger


def race(lap_complete_percent=0.95):
    """CarRacing at the start line."""
    import gymnasium

    env = gymnasium.make("CarRacing", lap_complete_percent=lap_complete_percent)
    env.reset(seed=0)
    return env


def carry(env, points):
    """Set the car down at each of these track points in turn. The env's own physics counts the tiles."""
    car, world = env.unwrapped.car, env.unwrapped.world
    for _, _, x, y in points:
        shift = (x - car.hull.position.x, y - car.hull.position.y)
        for body in [car.hull, *car.wheels]:
            body.position += shift
            body.awake = True
        # One step finds the contacts, and the next reports them.
        world.Step(0.02, 1, 1)
        world.Step(0.02, 1, 1)


def ending(env):
    """`terminated` and `truncated` of one idle step, taken inside the trigger."""
    import numpy as np

    with trigger():
        return env.step(np.zeros(3))[2:4]
