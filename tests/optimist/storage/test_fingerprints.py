import pytest

from optimist.storage.fingerprints import fingerprint

SCRIPTS = {
    "a global in a nested class": "K = {}\ndef subject():\n class Inner: x = K\n return Inner",
    "a partial method": "class subject:\n __call__ = functools.partialmethod(max, {})",
    "a default factory": "subject = collections.defaultdict(lambda: {})",
    "an overload": "subject = functools.singledispatch(abs)\nsubject.register(int, lambda x: {})",
    "a metaclass": "class M(type):\n def __call__(c): return {}\nsubject = M('C', (), dict())",
    "the object of a decorated method": (
        "class C:\n k = {}\n @functools.cache\n def f(self): return self.k\nsubject = C().f"
    ),
    "a wrapper's state": (
        "class Scaled:\n def __init__(self, f, k): functools.update_wrapper(self, f); self.k = k\n"
        "subject = Scaled(lambda: 0, {})"
    ),
}


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_a_changed_constant_changes_the_fingerprint(script):
    def digest(constant):
        scope = {"__name__": "__main__"}
        exec("import collections, functools\n" + script.format(constant), scope)
        return fingerprint(scope["subject"])

    assert digest(1) == digest(1) != digest(2)
