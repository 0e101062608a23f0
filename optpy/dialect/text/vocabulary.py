"""Which LLVM version the text is for, and so which keywords and intrinsics we may add to it.

Text does not state its version. We take the newest one that its producer string or its keywords
prove. Newer versions read what older ones do, so too low a guess is safe.
"""

from __future__ import annotations

import re

from optpy.asm.lexer import BARE_NAME, STRING, keyword
from optpy.dialect import LAST_TYPED, Unwritable
from optpy.dialect.text.entities import in_code
from optpy.dialect.text.user_text import UserText
from optpy.dialect.text.versions import SINCE, intrinsic_since
from optpy.support.caching import cached_property

_FIRST_OPAQUE = 15
_NEW_SYNTAX = (
    (22, r"@llvm\.lifetime\.(?:start|end)\.p\d+\(ptr"),
    (21, keyword("captures")),
    (19, r"#dbg_"),
    (19, r"inrange\("),
    (19, r"getelementptr (?:inbounds )?nuw"),
    (16, keyword("memory")),
)
_VERSION = r" version (\d+)\.(\d+)(\.0git)?"
# The LLVM version from each release on. 0 means that the text's own syntax decides.
_SWIFT = {(0, 0): 7, (5, 2): 9, (5, 3): 10, (5, 5): 12, (5, 6): 0}
_RUST = {(0, 0): 8, (1, 38): 9, (1, 47): 11, (1, 52): 12, (1, 56): 13, (1, 60): 0}
# Before LLVM 7 the alignment was an argument; before 12, `byval` and `sret` needed no type.
_OLD_SYNTAX = (
    (6, r"@llvm\.mem(?:set|cpy|move)\.p[^(]*\([^)]*, i32(?: \d+)?, i1"),
    (11, keyword("sret") + r"(?!\s*\()"),
    (11, keyword("byval") + r"(?!\s*\()"),
    (12, keyword("noduplicates")),
)
_WORDS = rf"{STRING}|[%@$]{BARE_NAME}|!(?!DI){BARE_NAME}|([A-Za-z_]\w*)(\(?)"


class Vocabulary:
    def __init__(self, user: UserText) -> None:
        self.user = user
        self._is_used: dict[str, bool] = {}

    @cached_property
    def version(self) -> int:
        text = self.user.text
        stated = stated_version(text)
        if not self.user.is_typed:
            proved = next((v for v, proof in _NEW_SYNTAX if any(in_code(proof, text))), 0)
            has_pointers = any(in_code(keyword("ptr"), text))
            return max(proved, stated or LAST_TYPED, _FIRST_OPAQUE * has_pointers)
        aged = next((v for v, sign in _OLD_SYNTAX if any(in_code(sign, text))), LAST_TYPED)
        return min(stated, 16) or aged

    def supports(self, word: str) -> bool:
        if word not in SINCE or SINCE[word] <= self.version:
            return True
        if word not in self._is_used:
            pattern = re.escape(word) if word[-1] == "(" else keyword(word)
            pattern = f"!{word}" if word.startswith("DI") else pattern
            self._is_used[word] = any(in_code(pattern, self.user.text))
        return self._is_used[word]

    def require(self, text: str) -> str:
        """Return `text`, which we are adding to the output, or raise if a keyword is too new."""
        found = [(word, bracket) for word, bracket in re.findall(_WORDS, text) if word]
        for word, bracket in found:
            for form in (word, word + bracket, f"{found[0][0]}-{word}"):
                if not self.supports(form):
                    self.require_version(SINCE[form], f"`{word}`")
        return text

    def require_intrinsic(self, name: str) -> None:
        """Check an intrinsic that we add. An older LLVM would call it as an undefined symbol."""
        self.require_version(intrinsic_since(name), f"@{name}")

    def require_version(self, version: int, what: str) -> None:
        if version > self.version:
            raise Unwritable(
                f"{what} needs LLVM {version} here, and the input reads as LLVM {self.version}"
            )

    @cached_property
    def has_debug_records(self) -> bool:
        text = self.user.text
        return self.version >= 19 and not any(in_code(r"@llvm\.dbg\.", text))


def stated_version(text: str) -> int:
    """The LLVM version of the compiler that the text names, or 0. clang takes precedence."""
    other = 0
    for found in re.finditer(_VERSION, text):
        opener = text.rfind('"', 0, found.start())
        # A string of the program, or its assembly, may name any compiler at all.
        if not text.endswith(("!", "producer: "), 0, max(opener, 0)):
            continue
        name, release = text[opener : found.start()], (int(found[1]), int(found[2]))
        if name.endswith("Apple LLVM"):
            return 6
        if name.endswith("Apple clang"):  # Its numbers run ahead of LLVM's.
            return release[0] - (3 if release < (11, 1) else 2 if release < (13, 0) else 1)
        if name.endswith("clang"):  # A snapshot may lack anything that its release has.
            return release[0] - bool(found[3])
        if table := _SWIFT if name.endswith("Swift") else _RUST if name.endswith("rustc") else {}:
            other = table[max(first for first in table if first <= release)]
            if table is _RUST:
                break
    return other
