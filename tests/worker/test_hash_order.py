"""Repeats may share a hash seed only where the code that ran cannot tell."""

import sys

import pytest

from repro.worker import hash_order, tracing

CANNOT_TELL = [
    "assert len(set([id(one) for one in WORDS])) == len(WORDS)",
    "assert set(TABLE.keys()) == set(WORDS), f'{set(WORDS)} differ'",
    "seen = set()\nfor word in WORDS:\n    if word not in seen:\n        seen.add(word)\nprint(sorted(seen))",
    "KNOWN = frozenset('ab')\ndef unused(letters=KNOWN):\n    return list(letters)",
    "class A:\n    def __init__(self):\n        self.seen = {id(self)}\nassert A().seen",
    "extra = TABLE.keys() - {'a'}\nif extra and len(extra) > 5:\n    raise ValueError(f'unknown: {extra}')",
    "memo = {}\nmemo[id(WORDS)] = isinstance(WORDS, (set, frozenset))",
    "def f(names: set) -> set:\n    return names\nf(WORDS)",
]
CAN_TELL = [
    "list(set(WORDS))",
    "for word in {'a', 'b'}:\n    pass",
    "{word for word in WORDS}.pop()",
    "names = set(WORDS)\nother = names | {'c'}\nprint(*other)",
    "def f():\n    return set(WORDS)\nf()",
    "KNOWN = frozenset('ab')\ndef used(letters=KNOWN):\n    return list(letters)\nused()",
    "class A:\n    names = {'a', 'b'}\n    def first(self):\n        return next(iter(self.names))\nA().first()",
    "def fill():\n    global names\n    names = set(WORDS)\nfill()\nlist(names)",
    "def f():\n    names = set(WORDS)\n    def g():\n        return [*names]\n    g()\nf()",
    "[*(TABLE.keys() & WORDS)]",
    "hash('a') % 2 == 0",
    "id(WORDS) < id(TABLE)",
    "places = {id(one) for one in WORDS}\nprint(min(places) == id(WORDS[0]))",
    "sorted(WORDS, key=hash)",
    "max(set(WORDS), key=len)",
    "from collections import defaultdict\ngroups = defaultdict(set)",
    "TABLE['a'] = set(WORDS)",
]


def may_matter(tmp_path, code):
    (path := tmp_path / "code.py").write_text(f"WORDS, TABLE = ['a', 'b'], dict(a=1, b=2)\n{code}\n")
    ran, former = [], sys.gettrace()
    tracing.Tracer(lambda file: file == str(path), ran.append)
    try:
        exec(compile(path.read_text(), str(path), "exec"), {})
    finally:
        sys.settrace(former)
        tracing.threading.settrace(None)
    return hash_order.may_matter(ran)


@pytest.mark.parametrize("code", CANNOT_TELL + CAN_TELL)
def test_only_a_use_that_can_show_an_order_matters(tmp_path, code):
    assert may_matter(tmp_path, code) == (code in CAN_TELL)
