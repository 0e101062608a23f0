"""The user's text as a table of entities, and the types that it defines."""

from __future__ import annotations

from optpy.asm.lexer import NAME, keyword
from optpy.dialect.text.entities import Entity, entities, in_code
from optpy.dialect.text.scanner import Item, Scanner
from optpy.dialect.text.statement_fields import HeaderFields, InstructionFields
from optpy.dialect.text.type_variables import TypeExpr, resolved, show, structure
from optpy.support.caching import cached_property


class UserText:
    """`text` has no comments."""

    def __init__(self, text: str, may_be_typed: bool) -> None:
        self.text = text
        # One `ptr` makes every pointer opaque, to the versions of LLVM that know both kinds.
        self.is_typed = may_be_typed and not any(in_code(keyword("ptr"), text))
        self._definitions: dict[str, TypeExpr] = {}
        self._first_free: dict[str, int] = {}
        self._headers: dict[str, HeaderFields] = {}

    @cached_property
    def entities(self) -> list[Entity]:
        found = list(entities(self.text))
        count = 0
        for index, entity in enumerate(found if '@""' in self.text else ()):
            if entity.key == '@""':  # It takes the next number.
                entity = found[index] = entity._replace(key=f"@{count}")
            if entity.key[0] == "@" and entity.key[1].isdigit():
                count = int(entity.key[1:]) + 1
        return found

    @cached_property
    def indices(self) -> dict[str, int]:
        """For each key, the index of the last entity that has it."""
        return {entity.key: index for index, entity in enumerate(self.entities)}

    def get(self, key: str) -> Entity | None:
        index = self.indices.get(key)
        return None if index is None else self.entities[index]

    def first_free(self, sigil: str) -> int:
        """The number after those of all nodes (`!`), or of all attribute groups (`#`)."""
        if sigil not in self._first_free:
            taken = [int(key[1:]) for key in self.indices if key[0] == sigil and key[1].isdigit()]
            self._first_free[sigil] = max(taken, default=-1) + 1
        return self._first_free[sigil]

    def scan(self, text: str) -> Scanner:
        return Scanner(text, self._named, self.is_typed)

    def instruction(self, text: str) -> InstructionFields:
        return InstructionFields(self.scan(text))

    def header(self, key: str) -> HeaderFields:
        if key not in self._headers:
            entity = self.entities[self.indices[key]]
            self._headers[key] = HeaderFields(self.scan(entity.text[: entity.body or None]))
        return self._headers[key]

    def group(self, spelling: str) -> list[Item]:
        entity = self.get(spelling)
        return [] if entity is None else group_items(entity.text)

    def _named(self, name: str) -> TypeExpr:
        """A named struct is identified by its name. Any other named type is only an alias."""
        entity = self.get(name)
        if entity is None or entity.text.endswith(("}", "}>", "opaque")):
            return name
        definition = self.definition(name)
        return name if structure(definition)[0] in ("{", "<{") else definition

    def definition(self, name: str) -> TypeExpr:
        """What follows `type`, or the name itself if the text does not define it."""
        if name not in self._definitions:
            self._definitions[name] = name
            if entity := self.get(name):
                scanner = self.scan(entity.text)
                scanner.position = 3
                self._definitions[name] = scanner.type()
        return self._definitions[name]

    def define(self, name: str, fields: TypeExpr) -> None:
        self._definitions[name] = fields

    def element(self, aggregate: TypeExpr, index: int) -> TypeExpr | None:
        """The type of a field or an element, or None if the aggregate's type is not known yet."""
        aggregate = resolved(aggregate)
        parts = structure(self.definition(aggregate) if isinstance(aggregate, str) else aggregate)
        if parts[0] in ("[", "<"):
            return parts[2]
        return parts[1 + index] if parts[0] in ("{", "<{") and index + 1 < len(parts) else None

    def show(self, ty: TypeExpr) -> str:
        return show(ty, self._spelled)

    def _spelled(self, word: str) -> str:
        entity = self.get(word) if word.startswith("%") else None
        return word if entity is None else defined_name(entity)


def defined_name(entity: Entity) -> str:
    """The name of a type or a global, as the user spells it."""
    text = entity.text.lstrip()
    if text[0] != "d":
        return text[: text.index('"', 2) + 1] if text[1] == '"' else text.partition("=")[0].strip()
    return next(in_code(f"@{NAME}", text))[0]


def group_items(definition: str) -> list[Item]:
    return Scanner(definition.partition("{")[2]).items_until("}")
