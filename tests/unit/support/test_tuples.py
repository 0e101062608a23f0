"""The quick `NamedTuple` makes what the standard one does."""

import pickle

import pytest

from optpy.support.tuples import NamedTuple


class Range(NamedTuple):
    """From `low` to `high`."""

    low: int
    high: int = 8

    @property
    def size(self):
        return self.high - self.low


def test_fields_defaults_and_methods():
    assert Range(2) == (2, 8)
    assert Range(2)._replace(high=5).size == 3
    assert (Range._fields, Range._field_defaults) == (("low", "high"), {"high": 8})
    assert (Range.__doc__, Range.__module__) == ("From `low` to `high`.", __name__)
    assert pickle.loads(pickle.dumps(Range(1))) == Range(1)
    assert not hasattr(Range(1), "__dict__")


def test_a_default_cannot_come_first():
    with pytest.raises(AssertionError, match="come last"):

        class Backwards(NamedTuple):
            low: int = 0
            high: int
