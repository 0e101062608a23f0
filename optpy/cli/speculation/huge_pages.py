"""Letting glibc's heap grow in 2 MB pages: faults on small ones are a tenth of LLVM's time."""

from __future__ import annotations

import sys

from optpy.native import memory_limit

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _MADV_HUGEPAGE = -1, -4, 14
_HUGE_PAGE_BYTES = 2 << 20
_LARGEST_HEAP_BYTES = 1 << 30


def use_huge_pages(expected_bytes: int) -> None:
    """Only address space is taken, so not where that is limited. Memory comes as it is touched."""
    if sys.platform != "linux" or memory_limit():
        return
    from ctypes import CDLL, c_size_t, c_void_p

    libc, size = CDLL(None), min(expected_bytes, _LARGEST_HEAP_BYTES)
    if not hasattr(libc, "gnu_get_libc_version"):
        return
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, -1)
    libc.malloc.restype = c_void_p
    start = libc.malloc(c_size_t(size + _HUGE_PAGE_BYTES))
    if start:
        aligned = start + -start % _HUGE_PAGE_BYTES
        libc.madvise(c_void_p(aligned), c_size_t(size), _MADV_HUGEPAGE)
        libc.free(c_void_p(start))
