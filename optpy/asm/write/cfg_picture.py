"""A function's control flow graph as SVG, for notebooks. It needs no Graphviz.

Each block is one row below its lowest predecessor. An edge that skips a row runs down a lane on
the right, and one that goes back runs up a lane on the left, so no edge crosses a block.
"""

from __future__ import annotations

from html import escape

from optpy import ir

_MOST_BLOCKS, _MOST_LINES, _MOST_COLUMNS = 150, 16, 64
# In pixels, for a 12-pixel monospace font.
_CHARACTER, _LINE, _PADDING, _GAP, _LANE = 7.3, 15, 8, 44, 10


class _Box:
    def __init__(self, block: ir.Block, row: int) -> None:
        shown = block.instructions()
        left_out = max(0, len(shown) - _MOST_LINES)
        lines = [each.summary() for each in shown[: len(shown) - 1 - left_out] + shown[-1:]]
        if left_out:
            lines.insert(-1, f"; {left_out} more")
        self.lines = [
            line if len(line) <= _MOST_COLUMNS else line[: _MOST_COLUMNS - 3] + "..."
            for line in [f"{block.reference()[1:]}:", *lines]
        ]
        self.row = row
        self.width = round(max(map(len, self.lines)) * _CHARACTER) + 2 * _PADDING
        self.height = len(self.lines) * _LINE + _PADDING
        self.x = self.y = 0

    def svg(self) -> str:
        texts = [
            f'<text x="{self.x + _PADDING}" y="{self.y + number * _LINE}"'
            f' font-weight="{"bold" if number == 1 else "normal"}">{escape(line)}</text>'
            for number, line in enumerate(self.lines, 1)
        ]
        size = f'x="{self.x}" y="{self.y}" width="{self.width}" height="{self.height}"'
        return f'<rect {size} rx="4" fill="#f4f6fa" stroke="#556"/>{"".join(texts)}'


def cfg_svg(function: ir.Function) -> str | None:
    """None for a declaration, and for a function that is too large to take in as a picture."""
    blocks = function.blocks
    if not 0 < len(blocks) <= _MOST_BLOCKS:
        return None
    row_of = _rows(blocks)
    boxes = {block: _Box(block, row_of[block]) for block in blocks}
    rows: list[list[_Box]] = [[] for _ in range(max(row_of.values()) + 1)]
    for box in boxes.values():
        rows[box.row].append(box)
    widths = [sum(box.width + _GAP for box in row) - _GAP for row in rows]
    tops = [_GAP]
    for row, width in zip(rows, widths, strict=True):
        x = (max(widths) - width) // 2
        for box in row:
            box.x, box.y, x = x, tops[-1], x + box.width + _GAP
        tops.append(tops[-1] + max(box.height for box in row) + _GAP)

    shapes = [box.svg() for box in boxes.values()]
    left, right = -_LANE, max(widths) + _LANE
    for block, box in boxes.items():
        targets = [boxes[each] for each in dict.fromkeys(block.successors) if each in boxes]
        for index, target in enumerate(targets):
            x, y = box.x + box.width * (index + 1) // (len(targets) + 1), box.y + box.height
            below, entrance = tops[box.row + 1] - _GAP, target.x + target.width // 2
            path = f"M{x} {y}V{below + _LANE}"
            if target.row > box.row + 1:
                path, right = f"{path}H{right}V{target.y - 2 * _LANE}H{entrance}", right + _LANE
            elif target.row <= box.row:
                path, left = f"{path}H{left}V{target.y - 2 * _LANE}H{entrance}", left - _LANE
            path += f"L{entrance} {target.y - _LANE}V{target.y}"
            shapes.append(f'<path d="{path}" fill="none" stroke="#556" marker-end="url(#arrow)"/>')
            if isinstance(block.last, ir.Branch) and len(targets) == 2:
                shapes.append(f'<text x="{x - _LANE}" y="{y + 11}">{"TF"[index]}</text>')
    title = escape(function.reference())
    width = max(right, round(len(title) * _CHARACTER) + _LANE) - left
    size = f'width="{width}" height="{tops[-1]}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{left} 0 {width} {tops[-1]}"'
        ' font-family="monospace" font-size="12">'
        '<marker id="arrow" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto">'
        '<polygon points="0,0 8,4 0,8" fill="#556"/></marker>'
        f'<rect x="{left}" {size} fill="white"/><text y="{_LINE}">{title}</text>'
        f"{''.join(shapes)}</svg>"
    )


def _rows(blocks: list[ir.Block]) -> dict[ir.Block, int]:
    post_order: list[ir.Block] = []
    unseen = set(blocks)
    stack = [(blocks[0], iter(blocks))]
    while stack:
        target = next((each for each in stack[-1][1] if each in unseen), None)
        if target is None:
            post_order.append(stack.pop()[0])
        else:
            unseen.remove(target)
            stack.append((target, iter(target.successors)))
    rows = dict.fromkeys(blocks, 0)
    remaining = set(blocks)
    for block in reversed(post_order[:-1]):
        remaining.remove(block)
        for target in remaining.intersection(block.successors):
            rows[target] = max(rows[target], rows[block] + 1)
    return rows
