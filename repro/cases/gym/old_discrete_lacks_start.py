"""A Discrete space pickled by gym 0.21 is unusable in a later release."""

import pickle

from repro import Raises, case, trigger

# Discrete(3) as gym 0.21.0 pickles it. Saved agents hold their spaces in this form.
SAVED = (
    b"\x80\x02cgym.spaces.discrete\nDiscrete\n)\x81}(X\x01\x00\x00\x00nK\x03X\x06\x00\x00\x00_shape)"
    b"X\x05\x00\x00\x00dtypecnumpy\ndtype\nX\x02\x00\x00\x00i8\x89\x88\x87R(K\x03X\x01\x00\x00\x00<NNN"
    b"J\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tbX\n\x00\x00\x00_np_randomNub."
)


@case(
    "openai/gym#2640",
    needs="gym>=0.21",
    symptom=Raises("AttributeError", "'Discrete' object has no attribute 'start'", inside="gym.spaces.discrete:__eq__"),
    workaround="Set start = 0 on the loaded space",
)
def test_old_discrete_lacks_start(control):
    from gym.spaces import Discrete

    loaded = pickle.loads(SAVED)
    if control:
        loaded.start = 0
    with trigger():
        matches = loaded == Discrete(3)
    assert matches
    assert [action for action in range(-1, 5) if action in loaded] == [0, 1, 2]
