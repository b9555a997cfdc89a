"""parallel_seed_test() accepts an env that stops being deterministic after its first step."""

import itertools

from repro import WrongValue, case, compare, trigger

from .._walkers import walkers


@case(
    "Farama-Foundation/PettingZoo#1437",
    needs="pettingzoo",
    symptom=WrongValue("the verdict on envs whose second observations differ"),
    control="The envs differ from the first step on",
)
def test_seed_test_checks_one_step(control):
    from pettingzoo.test.seed_test import parallel_seed_test
    from pettingzoo.utils.wrappers import base_parallel

    # The name had one p before 1.22.4.
    wrapper = getattr(base_parallel, "BaseParallelWrapper", None) or base_parallel.BaseParallelWraper
    drift = itertools.count()

    class Drifting(wrapper):
        def step(self, actions):
            observations, *rest = super().step(actions)
            if control or self.env.age > 1:
                observations = {agent: seen + next(drift) for agent, seen in observations.items()}
            return (observations, *rest)

    parallel_seed_test(lambda: walkers(length=4))
    with trigger():
        try:
            parallel_seed_test(lambda: Drifting(walkers(length=4)))
            verdict = "accepted"
        except AssertionError as error:
            verdict = str(error)
    compare(verdict, right=lambda text: "Incorrect observations" in text or "kept state" in text, wrong="accepted")
