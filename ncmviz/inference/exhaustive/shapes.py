"""Unlabelled binary networks, each packed into one integer.

A shape's code lists its nodes as a depth-first walk meets them, three bits to a node. Of
the walks that a shape allows, one is canonical, so equal shapes have equal codes.
"""

import numpy as np

from ncmviz.arrays import Ints, Nodes
from ncmviz.compiled import kernel, lean_kernel
from ncmviz.inference.sizes import MAX_TOKENS

_LEAF, _SPLIT, _RETICULATION, _REVISIT = 0, 1, 2, 3
_NODES = MAX_TOKENS + 3
_ORDER, _COLOUR, _CONTEXT, _MARK, _STACK, _TIED, _WALK, _ROWS = range(8)


@lean_kernel
def _decode(code: int, tokens: int, children: Ints, work: Ints) -> int:
    """Fill in each node's children, with the root as node 0. Returns the number of nodes."""
    nodes = met = depth = 0
    for step in range(tokens):
        token = (code >> (3 * (tokens - 1 - step))) & 7
        if token >= _REVISIT:
            node = work[_MARK, token - _REVISIT]
        else:
            node = nodes
            nodes += 1
            children[node, 0] = children[node, 1] = -1
        if depth:
            depth -= 1
            parent = work[_STACK, depth]
            children[parent, 0 if children[parent, 0] < 0 else 1] = node
        if token == _RETICULATION:
            work[_MARK, met] = node
            met += 1
        for _ in range(2 if token == _SPLIT else 1 if token == _RETICULATION else 0):
            work[_STACK, depth] = node
            depth += 1
    return nodes


@lean_kernel
def _postorder(children: Ints, root: int, nodes: int, work: Ints) -> None:
    for node in range(nodes):
        work[_MARK, node] = 0
    work[_STACK, 0] = root
    depth, done = 1, 0
    while depth:
        node = work[_STACK, depth - 1]
        side = work[_MARK, node]
        work[_MARK, node] += 1
        if side == 2 or children[node, side] < 0:
            work[_ORDER, done] = node
            done += 1
            depth -= 1
        elif not work[_MARK, children[node, side]]:
            work[_STACK, depth] = children[node, side]
            depth += 1


@lean_kernel
def _scramble(value: int) -> int:
    value = (value ^ (value >> 29) ^ 0x2545F491) * 0x5851F42D4C957F2D
    return value ^ (value >> 31)


@lean_kernel
def _sort_children(children: Ints, root: int, nodes: int, work: Ints) -> int:
    """Order siblings by what lies below and above them. Returns how many pairs still tie."""
    _postorder(children, root, nodes, work)
    for position in range(nodes):
        node = work[_ORDER, position]
        total = 1
        for side in range(2):
            if children[node, side] >= 0:
                total += work[_COLOUR, children[node, side]]
        work[_COLOUR, node] = work[_CONTEXT, node] = _scramble(total)
    for position in range(nodes - 1, -1, -1):
        node = work[_ORDER, position]
        for side in range(2):
            if children[node, side] >= 0:
                work[_CONTEXT, children[node, side]] += _scramble(work[_CONTEXT, node])
    ties = 0
    for node in range(nodes):
        left, right = children[node, 0], children[node, 1]
        if right < 0 or left == right:
            continue
        if work[_CONTEXT, left] == work[_CONTEXT, right]:
            work[_TIED, ties] = node
            ties += 1
        elif work[_CONTEXT, left] > work[_CONTEXT, right]:
            children[node, 0], children[node, 1] = right, left
    return ties


@lean_kernel
def _walk(children: Ints, root: int, nodes: int, ties: int, flips: int, work: Ints) -> int:
    """The code of the walk that swaps the tied siblings in `flips`. It notes the leaves met."""
    for node in range(nodes):
        work[_MARK, node] = 0
    for tie in range(ties):
        work[_MARK, work[_TIED, tie]] = (flips >> tie) & 1
    work[_STACK, 0] = root
    depth, code, met, leaves = 1, 0, 0, 0
    while depth:
        depth -= 1
        node = work[_STACK, depth]
        mark = work[_MARK, node]
        if children[node, 0] < 0:
            token = _LEAF
            work[_WALK, leaves] = node
            leaves += 1
        elif children[node, 1] >= 0:
            token = _SPLIT
            work[_STACK, depth] = children[node, 1 - mark]
            work[_STACK, depth + 1] = children[node, mark]
            depth += 2
        elif mark:
            token = mark
        else:
            token = _RETICULATION
            work[_MARK, node] = _REVISIT + met
            met += 1
            work[_STACK, depth] = children[node, 0]
            depth += 1
        code = (code << 3) | token
    return code


@lean_kernel
def _canonical_code(children: Ints, root: int, nodes: int, work: Ints) -> int:
    ties = _sort_children(children, root, nodes, work)
    least = 0
    for flips in range(1 << ties):
        code = _walk(children, root, nodes, ties, flips, work)
        least = min(least, code) if flips else code
    return least


@lean_kernel
def _subdivide(children: Ints, edge: int, middle: int) -> None:
    """Put a new node on an edge, which is twice its parent plus its side."""
    children[middle, 0], children[middle, 1] = children[edge >> 1, edge & 1], -1
    children[edge >> 1, edge & 1] = middle


@kernel
def grow(codes: Ints, tokens: int, reticulate: bool) -> Ints:
    """The codes, with repeats, of all that one more reticulation or leaf makes of some shapes.

    Parallel edges are made too: some networks can be reached only through them.
    """
    grown = np.empty(len(codes) * tokens * tokens, np.int64)
    count = 0
    base, children = np.empty((_NODES, 2), np.int64), np.empty((_NODES, 2), np.int64)
    work = np.empty((_ROWS, _NODES), np.int64)
    reach = np.empty(_NODES, np.int64)
    for code in codes:
        nodes = _decode(code, tokens, base, work)
        tail, head, stem = nodes, nodes + 1, nodes + 2
        base[tail, 0] = base[tail, 1] = base[head, 0] = base[head, 1] = base[stem, 1] = -1
        base[stem, 0] = 0
        _postorder(base, base[stem, 0], nodes, work)
        for node in work[_ORDER, :nodes]:
            reach[node] = 1 << node
            for child in base[node]:
                reach[node] |= reach[child] if child >= 0 else 0
        for source in range(2 * stem + 1):
            for target in range(2 * stem + 1):
                below = base[target >> 1, target & 1]
                if below < 0 or base[source >> 1, source & 1] < 0:
                    continue
                is_cycle = source >> 1 != stem and (reach[below] >> (source >> 1)) & 1
                if is_cycle or not (reticulate or source == target):
                    continue
                for node in range(stem + 1):
                    children[node, 0], children[node, 1] = base[node, 0], base[node, 1]
                if reticulate:
                    _subdivide(children, target, head)
                _subdivide(children, source, tail)
                children[tail, 1] = head
                grown[count] = _canonical_code(children, children[stem, 0], stem, work)
                count += 1
    return grown[:count]


@kernel
def decode_shapes(codes: Ints, tokens: int, parents: Nodes, leaves: Nodes, rules: Ints) -> None:
    """Fill in each shape's parents (in post-order), its leaves, and its symmetries.

    Labellings that a symmetry exchanges are one network, and we keep the lexicographically
    least. Bit 8i + j of a rule says that it has a lower label on leaf i than on leaf j. The
    rule is -1 for a shape with parallel edges.
    """
    children = np.empty((_NODES, 2), np.int64)
    work = np.empty((_ROWS, _NODES), np.int64)
    number, slot = np.empty(_NODES, np.int64), np.empty(_NODES, np.int64)
    at_slot = np.empty(_NODES, np.int64)
    root = int(np.int64(0))  # A literal would compile second copies of the callees.
    for shape, code in enumerate(codes):
        nodes = _decode(code, tokens, children, work)
        # A canonical code is already sorted, so this only finds the ties.
        ties = _sort_children(children, root, nodes, work)
        for position in range(nodes):
            number[work[_ORDER, position]] = position
            parents[shape, position, 0] = parents[shape, position, 1] = -1
        # Cherries take the first slots, so that most shapes have one of a few rules.
        slots = 0
        for wanted in (True, False):
            for node in range(nodes):
                left, right = children[node, 0], children[node, 1]
                is_cherry = right >= 0 and children[left, 0] < 0 and children[right, 0] < 0
                for child in (left, right):
                    if child >= 0 and children[child, 0] < 0 and is_cherry == wanted:
                        slot[child] = slots
                        leaves[shape, slots] = number[child]
                        slots += 1
        rule = 0
        for flips in range(1 << ties):
            if _walk(children, root, nodes, ties, flips, work) != code:
                continue
            if not flips:
                for position in range(slots):
                    at_slot[slot[work[_WALK, position]]] = position
            for own in range(slots):
                image = slot[work[_WALK, at_slot[own]]]
                if image != own:
                    rule |= 1 << (8 * own + image)
                    break
        for node in range(nodes):
            for child in children[node]:
                if child >= 0:
                    row = number[child]
                    parents[shape, row, 0 if parents[shape, row, 0] < 0 else 1] = number[node]
            if children[node, 0] >= 0 and children[node, 0] == children[node, 1]:
                rule = -1
        rules[shape] = rule
