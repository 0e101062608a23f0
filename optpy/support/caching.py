"""A `cached_property` without a lock.

In Python 3.11, the one in `functools` shares a lock among all objects of a class. A child that
is forked while another thread holds that lock waits for it for ever.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        def __init__(self, compute):
            self._compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self._compute.__name__] = self._compute(instance)
            return value


__all__ = ["cached_property"]
