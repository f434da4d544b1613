"""Makes one choice of a sound plan at random instead. The result is often wrong, but only running it can tell."""

from collections import defaultdict

from .nodes import Group, Join, Move, Scan, Sort, Union, Window, column_of, inputs, plain_columns, with_column


def _other_keys(keys, columns):
    for position, key in enumerate(keys):
        before, after = keys[:position], keys[position + 1 :]
        yield "key-reversed", (*before, column_of(key) if key.startswith("-") else f"-{key}", *after)
        if before or after:
            yield "first-key-dropped" if after else "last-key-dropped", before + after
        for column in columns:
            if column not in map(column_of, keys):
                kind = "on-a-namesake" if column[-1] == key[-1] else "on-another-column"
                yield kind, (*before, with_column(key, column), *after)


def _of_sort(node):
    yield "sort-dropped", node.child
    for kind, keys in _other_keys(node.keys, plain_columns(node)):
        yield f"sort-{kind}", node._replace(keys=keys)


def _of_move(node):
    columns = plain_columns(node)
    if node.merge:
        yield "merge-dropped", node._replace(merge=())
    for kind, keys in _other_keys(node.merge, columns):
        yield f"merge-{kind}", node._replace(merge=keys)
        if isinstance(node.child, Sort):
            yield f"sort-and-merge-{kind}", node._replace(merge=keys, child=node.child._replace(keys=keys))
    if node.how != "broadcast":
        yield "consumer-count", node._replace(consumers=node.consumers + 1)
    if node.consumers == 1:
        return
    if node.producers == node.consumers:
        yield "exchange-dropped", node.child
    for how, kind in {"round": "round-robin", "broadcast": "broadcast"}.items():
        if how != node.how:
            yield kind, node._replace(how=how, on=None)
    if node.on:
        yield "another-hash-function", node._replace(how="hash1")
    for column in columns:
        if column != node.on:
            kind = "hash-on-another-column" if node.on else "hashed-instead"
            yield kind, node._replace(how="hash2", on=column)


def _without_constant(node):
    """The scan that feeds this input through sorts and moves alone loses its predicate, which is returned too."""
    if isinstance(node, Scan):
        return node._replace(fixed=()), node.fixed
    if isinstance(node, Sort | Move):
        child, fixed = _without_constant(node.child)
        return node._replace(child=child), fixed
    return node, ()


def _of_join(node):
    if node.type != "right":
        method = "merge" if node.method == "hash" else "hash"
        yield f"{method}-join-instead", node._replace(method=method)
    if node.type == "inner":
        # What the plan took for equal or constant, or free to broadcast, no longer is.
        yield "join-made-outer", node._replace(type="left")
    left, fixed = _without_constant(node.left)
    if node.type == "left" and fixed:
        yield "constant-only-in-on", node._replace(left=left, fixed=tuple(dict.fromkeys(node.fixed + fixed)))


def _of_group(node):
    if node.keys and node.step != "partial":
        method = "sort" if node.method == "hash" else "hash"
        yield f"{method}-group-instead", node._replace(method=method)
    if node.step == "final":
        yield "final-step-dropped", node._replace(step="omitted")
    gather = node.child
    if node.step == "whole" and isinstance(gather, Move) and gather.consumers == 1 and not gather.merge:
        yield "grouped-before-the-gather", gather._replace(child=node._replace(child=gather.child))


def _of_window(node):
    gather = node.child
    if isinstance(gather, Move) and gather.consumers == 1:
        yield "ranked-before-the-gather", gather._replace(child=node._replace(child=gather.child))


def _of_union(node):
    if node.merge:
        yield "union-appends", node._replace(merge=())


def _of_scan(node):
    for column in plain_columns(node):
        if node.fixed and column not in node.fixed:
            yield "constant-on-another-column", node._replace(fixed=(column,))


CHOICES = {
    Sort: _of_sort,
    Move: _of_move,
    Join: _of_join,
    Group: _of_group,
    Window: _of_window,
    Union: _of_union,
    Scan: _of_scan,
}


def _variants(node):
    if type(node) in CHOICES:
        yield from CHOICES[type(node)](node)
    for side, child in inputs(node).items():
        for kind, changed in _variants(child):
            yield kind, node._replace(**{side: changed})


def with_random_choice(query, chance, without=()):
    """The kind of choice and the changed plan. Every kind that fits the plan is as likely as any other."""
    by_kind = defaultdict(list)
    for kind, changed in _variants(query):
        if kind not in without:
            by_kind[kind].append(changed)
    if not by_kind:
        return None, query
    kind = chance.choice(list(by_kind))
    return kind, chance.choice(by_kind[kind])
