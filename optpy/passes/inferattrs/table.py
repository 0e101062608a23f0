"""What the functions of the C library promise, as LLVM 22 has it.

A row gives names, and then the result and the parameters. Each of those is a type code of
`library_calls`, followed by letters for its attributes. A name with `*` stands for the three
functions on `double`, `float` and `long double`, whose type is then `x`.
"""

from __future__ import annotations

from typing import NamedTuple

from optpy.analysis.calls import ALLOCATORS
from optpy.ir import AttributeSet, Captures, MemoryEffects
from optpy.ir.attributes import AttributeValue

_LETTERS: dict[str, tuple[str, AttributeValue]] = {
    "a": ("noalias", None),
    "c": ("captures", Captures()),
    "r": ("readonly", None),
    "w": ("writeonly", None),
    "t": ("returned", None),
    "u": ("noundef", None),
    "A": ("allocalign", None),
    "P": ("allocptr", None),
}


def _set(flags: str, memory: MemoryEffects | None = None, **others: AttributeValue) -> AttributeSet:
    values = dict.fromkeys(flags.split()) | others | ({"memory": memory} if memory else {})
    return AttributeSet(values)


def _only(**accesses: str) -> MemoryEffects:
    return MemoryEffects("none", tuple(accesses.items()))


def _heap(flags: str, memory: MemoryEffects, **others: AttributeValue) -> AttributeSet:
    return _set(flags, memory, **others).adding_string("alloc-family", "malloc")


_LEAF = "nocallback nofree nounwind willreturn"
_RETURNS, _MAY_FREE = "nofree nounwind willreturn", "nounwind willreturn"
_HEAP = _only(inaccessiblemem="readwrite")
_BLOCK = _only(argmem="readwrite", inaccessiblemem="readwrite")

_GROUPS = {
    _set(_LEAF, _only(argmem="read")): """
        strlen wcslen: z pc; strnlen: z pc z; strchr strrchr: p p i; memchr memrchr: p p i z;
        strcmp: i pc pc; strncmp memcmp bcmp: i pc pc z; strspn strcspn: z pc pc;
        strstr strpbrk: p p pc; nan*: x pc""",
    _set(_LEAF, _only(argmem="readwrite")): """
        strcpy: p patw parc; strncpy memcpy: p patw parc z; strcat: p pat parc;
        strncat: p pat parc z; stpcpy: p paw parc; stpncpy mempcpy: p paw parc z;
        memmove: p ptw prc z; memset: p pw i z; memccpy: p paw parc i z; bcopy: v prc pwc z;
        bzero: v pwc z; memset_pattern4 memset_pattern8 memset_pattern16: v pwc prc z""",
    _set("nocallback nofree nounwind", _only(argmem="readwrite")): """
        __memset_chk: p pw i z z; __memcpy_chk: p paw parc z z""",
    _set(_LEAF, MemoryEffects("read")): """
        strcoll strcasecmp: i pc pc; strncasecmp: i pc pc z; atoi: i pc; atol: L pc; atoll: l pc;
        atof: d pc""",
    _set(_LEAF): """
        strtol strtoul: L pr pc i; strtoll strtoull: l pr pc i; strtod: d pr pc; strtof: f pr pc;
        strtold: x pr pc; strxfrm: z pc prc z; strtok: p p prc; strtok_r: p p prc p;
        isdigit isascii: i i""",
    _set(_LEAF, MemoryEffects()): """
        abs toascii ffs: i i; labs: L L; llabs: l l; copysign* fmax* fmin*: x x x;
        cbrt* ceil* fabs* floor* nearbyint* round* trunc*: x x""",
    _set("nocallback nofree nounwind", MemoryEffects()): "htonl ntohl: w w; htons ntohs: h h",
    _set(_LEAF, _only(errnomem="write")): """
        acos* acosh* asin* asinh* atan* atanh* cos* cosh* erf* exp* exp2* expm1* log* log10* log1p*
        log2* logb* rint* sin* sinh* sqrt* tan* tanh* tgamma*: x x; ldexp* scalbn*: x x i;
        atan2* fdim* fmod* hypot* nextafter* pow* remainder*: x x x; ilogb*: i x""",
    _set(_LEAF, _only(argmem="write")): "modf* frexp*: x x pc",
    _set(_LEAF, _only(argmem="write", errnomem="write")): "remquo*: x x x pwc",
    _heap(_RETURNS, _HEAP, allockind="alloc,uninitialized", allocsize=(0,)): """
        malloc valloc: pau zu""",
    _heap(_RETURNS, _HEAP, allockind="alloc,uninitialized,aligned", allocsize=(1,)): """
        aligned_alloc: pau zAu zu; memalign: pau zA z""",
    _heap(_RETURNS, _HEAP, allockind="alloc,zeroed", allocsize=(0, 1)): "calloc: pau zu zu",
    _heap(_MAY_FREE, _BLOCK, allockind="realloc", allocsize=(1,)): "realloc: pau pPc zu",
    _heap(_MAY_FREE, _BLOCK, allockind="realloc", allocsize=(1, 2)): "reallocarray: pau pPc zu zu",
    _heap(_MAY_FREE, _BLOCK, allockind="free"): "free: v pPuc",
    _heap(_RETURNS, _BLOCK): "strdup: pa prc; strndup: pa prc zu",
    _set(_RETURNS): "__strdup: pa prc; __strndup: pa prc zu; mktime: nu puc",
    _set("nofree nounwind", MemoryEffects("read")): "ferror: iu puc; getenv: pu puc",
    _set("nofree nounwind"): """
        printf scanf __isoc99_scanf: iu purc ...; sscanf __isoc99_sscanf: iu purc purc ...;
        fprintf fscanf: iu puc purc ...; sprintf: iu pauwc purc ...; snprintf: iu pauwc zu purc ...;
        vprintf vscanf: iu purc pu; vsscanf: iu purc purc pu; vsnprintf: iu puc zu purc pu;
        vfprintf vfscanf vsprintf: iu puc purc pu; setbuf: v puc pu; setvbuf: iu puc pu iu zu;
        rewind clearerr flockfile funlockfile: v puc; perror: v purc; getchar: iu; putchar: iu iu;
        remove puts rmdir unlink unsetenv: iu purc; rename: iu purc purc; tmpfile: pau;
        fopen popen: pau purc purc; fdopen: pau iu purc; opendir: pau purc;
        feof fgetc fflush fclose getc fileno getc_unlocked pclose closedir: iu puc;
        fseek: iu puc Lu iu; fseeko: iu puc nu iu; ftell: Lu puc; ftello: nu puc;
        fgetpos gettimeofday: iu puc puc; fsetpos: iu puc pu; fputs stat lstat: iu purc puc;
        fputc putc ungetc fstat putc_unlocked: iu iu puc; fgets: pu puw iu puc;
        fread: zu puwc zu zu puc; fwrite: zu purc zu zu puc; mkdir chmod: iu purc nu;
        access: iu purc iu; chown: iu purc nu nu; realpath: pu purc pu; readlink: zu purc puc zu""",
    _set("nofree"): """
        system: iu purc; qsort: v pu zu zu puc; open: iu purc iu ...; read: zu iu puc zu;
        write: zu iu purc zu; pread: zu iu puc zu nu; pwrite: zu iu purc zu nu; exit: v i;
        atexit: i p; __cxa_atexit: i p p p""",
    _set("cold nofree noreturn nounwind"): "abort: v",
    _set("cold nofree noreturn"): "_ZSt9terminatev: v",
    _set("cold noreturn"): "__cxa_throw: v p p p",
}


class Promises(NamedTuple):
    """`prototype` is empty if `Library` knows it. `values` is the result, then the parameters."""

    prototype: str
    function: AttributeSet
    values: tuple[AttributeSet, ...] = ()


def _read_table() -> dict[str, Promises]:
    table = dict.fromkeys(ALLOCATORS, Promises("", _set("nofree")))
    for function, rows in _GROUPS.items():
        for row in rows.split(";"):
            names, words = (part.split() for part in row.split(":"))
            prototype = "".join(word[0] for word in words)
            letters = (word[1:] for word in words if word != "...")
            values = tuple(AttributeSet(dict(map(_LETTERS.__getitem__, each))) for each in letters)
            for name in names:
                variants = {"": "d", "f": "f", "l": "x"} if name[-1] == "*" else {"": "x"}
                for suffix, code in variants.items():
                    promises = Promises(prototype.replace("x", code), function, values)
                    table[name.rstrip("*") + suffix] = promises
    return table


TABLE = _read_table()
HEAP_FUNCTIONS = [name for name, row in TABLE.items() if "alloc-family" in row.function.strings]
