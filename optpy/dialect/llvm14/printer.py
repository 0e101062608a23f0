"""The parts of a module in LLVM 14's order, and the headers of its globals."""

from __future__ import annotations

from optpy import ir
from optpy.dialect import Unwritable
from optpy.dialect.llvm14.attributes import Attributes, is_attribute
from optpy.dialect.llvm14.bodies import Bodies, keywords
from optpy.dialect.llvm14.intrinsics import intrinsic_attributes, upgraded_arguments, upgraded_name
from optpy.dialect.llvm14.operands import Operands, tokens_of
from optpy.dialect.llvm14.queries import Queries
from optpy.dialect.text import OPERAND_ROLES, HeaderFields, Item, UserText, normalize
from optpy.ir.names import quote, quote_bytes, unescape_bytes

_KINDS = {"global": 0, "constant": 0, "alias": 1, "ifunc": 2, "declare": 3, "define": 3}
_UNNAMED_ADDR = ("unnamed_addr", "local_unnamed_addr")
_PROPERTIES = ("section", "partition", "comdat", "align", "gc", *OPERAND_ROLES)
_IMPLY_DSO_LOCAL = frozenset(("private", "internal", "hidden", "protected"))


def write_as_llvm_14(module: ir.Module, typed_text: bytes) -> bytes:
    """`typed_text` is the module in the input's syntax. Raises `Unwritable`."""
    name = module.name.encode("utf-8", "surrogateescape").decode("latin-1")
    head = f"; ModuleID = '{name}'\n" if name and "\n" not in name else ""
    if module.source_filename:
        head += f"source_filename = {quote(module.source_filename)}\n"
    try:
        return _Printer(UserText(typed_text.decode("latin-1"), True)).text(head).encode("latin-1")
    except (LookupError, ValueError) as error:
        raise Unwritable(f"optpy failed to parse the input's text ({error!r})") from error


class _Printer:
    def __init__(self, user: UserText) -> None:
        self._user = user
        self._operands = Operands(user)
        self._attributes = Attributes(user, self._operands)
        self._queries = Queries(user, self._operands)
        self._bodies = Bodies(
            user, self._operands, self._attributes, self._queries, self._target("datalayout")
        )

    def text(self, head: str) -> str:
        """Types, groups and nodes are numbered by first use, so the order of the steps matters."""
        user = self._user
        kinds: list[list[str]] = [[], [], [], []]
        for key in user.indices:
            if key[0] == "@":
                kinds[_KINDS[user.header(key).kind]].append(key)
        variables, aliases, ifuncs, functions = kinds
        unnamed = [key for keys in kinds for key in keys if key[1].isdigit()]
        self._operands.renamed = {key: f"@{number}" for number, key in enumerate(unnamed)}
        functions.sort(key=self._upgrade)

        sections = [[self._data(key) for key in keys] for keys in (variables, aliases, ifuncs)]
        named_metadata = self._named_metadata()
        for key in functions:
            self._attributes.group(self._function_attributes(key))
        sections += [[self._function(key)] for key in functions]
        sections += [self._attributes.definitions(), named_metadata]
        sections[:0] = [[line] for line in self._comdats(functions + variables)]

        layout = self._target("datalayout")
        head += layout + self._target("triple") + _paragraph(self._module_assembly())
        text = "".join(map(_paragraph, sections)) + self._queries.ask(layout)
        return self._operands.with_types(head, self._queries.with_answers(text))

    def _upgrade(self, key: str) -> bool:
        """Returns whether this is an old intrinsic. Its new declaration goes last."""
        header = self._user.header(key)
        name = upgraded_name(key, header.parameters)
        if name not in self._user.indices:
            self._operands.renamed[key] = name
            return True
        written = header.parameters
        header.parameters = upgraded_arguments(key, written) or []
        return header.parameters != written

    def _target(self, key: str) -> str:
        entity = self._user.get(key)
        value = tokens_of(entity.text)[-1] if entity else '""'
        return f"target {key} = {value}\n" if value != '""' else ""

    def _module_assembly(self) -> list[str]:
        code = b""
        for entity in self._user.entities:
            if entity.key == "asm":
                code += unescape_bytes(tokens_of(entity.text)[-1][1:-1])
                code += b"\n" if code and not code.endswith(b"\n") else b""
        return [f"module asm {quote_bytes(line)}" for line in code.split(b"\n")[:-1]]

    def _comdats(self, keys: list[str]) -> list[str]:
        names = [self._comdat(key) for key in keys]
        return [
            f"{name} = comdat {tokens_of(entity.text)[-1].replace('noduplicates', 'nodeduplicate')}"
            for name in dict.fromkeys(filter(None, names))
            if (entity := self._user.get(name))
        ]

    def _comdat(self, key: str) -> str:
        for item in self._user.header(key).trailing:
            if item.key == "comdat":
                return normalize(tokens_of(item.text)[2] if "(" in item.text else f"${key[1:]}")
        return ""

    def _named_metadata(self) -> list[str]:
        operands: dict[str, list[str]] = {}
        for key, text, _ in self._user.entities:
            if key[0] == "!" and not key[1].isdigit():
                scanner = self._user.scan(text.partition("{")[2])
                nodes = operands.setdefault(text.partition("=")[0].strip(), [])
                while not scanner.accept("}"):
                    nodes.append(self._queries.node(scanner.value()))
                    scanner.accept(",")
        return [f"{name} = !{{{', '.join(nodes)}}}" for name, nodes in operands.items()]

    def _data(self, key: str) -> str:
        """A variable, an alias or an ifunc."""
        header, operands = self._user.header(key), self._operands
        is_declaration = not header.subject.value and header.target is None
        words = [*_linkage(header, is_declaration), header.kind]
        operands.meet(header.subject.type)
        parts = [" ".join([*words, operands.typed(header.subject)])]
        if target := header.target:
            parts.append(operands.aliasee(target))
        parts += self._properties(key, header.trailing) + self._queries.attachments(header.trailing)
        group = self._attributes.group(self._attributes.listed(_attributes_of(header)))
        return " ".join([operands.renamed.get(key, key), "=", ", ".join(parts), *group])

    def _properties(self, key: str, items: list[Item]) -> list[str]:
        roles, words = self._user.header(key).roles, {}
        for name, text in items:
            if name in roles:
                words[name] = f"{name} {self._operands.typed(roles[name])}"
            elif name == "comdat":
                comdat = self._comdat(key)
                words[name] = name if comdat[1:] == key[1:] else f"comdat({comdat})"
            elif name in _PROPERTIES and not text.endswith('""'):
                words[name] = f"{name} {tokens_of(text)[-1]}"
        return [words[name] for name in _PROPERTIES if name in words]

    def _function_attributes(self, key: str) -> list[str]:
        if known := intrinsic_attributes(key):
            return known[0]
        listed = self._attributes.listed(_attributes_of(self._user.header(key)))
        return [each for each in listed if not each.startswith("align ")]

    def _function(self, key: str) -> str:
        header, operands, attributes = self._user.header(key), self._operands, self._attributes
        entity = self._user.entities[self._user.indices[key]]
        operands.meet(("(", "", header.subject.type, *(each.type for each in header.parameters)))
        parameters, unnamed = self._parameters(key)
        listed = self._function_attributes(key)
        in_groups = [each for item in header.trailing for each in self._user.group(item.text)]
        words = [
            header.kind,
            *self._queries.attachments(header.leading),
            *_linkage(header, False),
            *attributes.listed(filter(is_attribute, header.leading)),
            operands.type(header.subject.type),
            f"{operands.renamed.get(key, key)}({parameters})",
            *keywords([item for item in header.trailing if item.key in _UNNAMED_ADDR]),
            *self._bodies.address_space(header.trailing),
            *attributes.group(listed),
            *self._properties(key, in_groups + header.trailing),
            *self._queries.attachments(header.trailing),
        ]
        if entity.body:
            body = entity.text[entity.body + 1 : -1]
            words.append(f"{{\n{self._bodies.text(body, unnamed)}\n}}")
        shown = " ".join(each for each in listed if each[0] != '"')
        return f"; Function Attrs: {shown}\n" * bool(shown) + " ".join(words)

    def _parameters(self, key: str) -> tuple[str, int]:
        """Returns the list, and the count of unnamed arguments."""
        header, known = self._user.header(key), intrinsic_attributes(key)
        texts, unnamed = [], 0
        for index, field in enumerate(header.parameters):
            name = field.value if header.kind == "define" else ""
            if header.kind == "define" and not name[1:].strip("0123456789"):
                if name not in ("", f"%{unnamed}"):
                    raise Unwritable(f"LLVM 14 allows no gap in the numbers, as before {name}")
                name, unnamed = f"%{unnamed}", unnamed + 1
            listed = known[1].get(index, []) if known else self._attributes.listed(field.items)
            texts.append(self._operands.typed(field._replace(value=name), listed))
        return ", ".join(texts + ["..."] * header.is_vararg), unnamed


def _attributes_of(header: HeaderFields) -> list[Item]:
    """All that follows a header and has no place of its own. An unknown word is refused later."""
    placed = (*_UNNAMED_ADDR, "addrspace", *_PROPERTIES)
    return [item for item in header.trailing if item.key not in placed and item.key[0] != "!"]


def _linkage(header: HeaderFields, states_external: bool) -> list[str]:
    words = keywords(header.leading)
    implied = {"external"} if not states_external else set()
    if _IMPLY_DSO_LOCAL.intersection(words) and "extern_weak" not in words:
        implied.add("dso_local")
    return [word for word in words if word not in implied]


def _paragraph(lines: list[str]) -> str:
    return "".join(f"\n{line}" for line in lines) + "\n" * bool(lines)
