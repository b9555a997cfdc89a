"""An outer VecEnvWrapper does not forward the methods of an inner one."""

from repro import Raises, case, trigger

from .._envs import toy_env
from ._support import vectorized


@case(
    "hill-a/stable-baselines#306",
    needs="stable-baselines>=2.5.1",
    symptom=Raises("AttributeError", "has no attribute 'describe'", inside="stable_baselines.*:getattr_recursive"),
    workaround="Call the method on the inner wrapper, through .venv",
)
def test_wrapper_method_not_forwarded(control):
    from stable_baselines.common.vec_env import VecNormalize

    class Described(VecNormalize):
        def describe(self):
            return self.label

    class Inner(Described):
        pass

    inner = Inner(vectorized(toy_env))
    inner.label = "inner"
    outer = VecNormalize(inner)
    assert outer.label == "inner"
    with trigger():
        description = (outer.venv if control else outer).describe()
    assert description == "inner"
