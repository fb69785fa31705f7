"""Decision trees over the tests of a table. Walks use a stack: a tree can be thousands deep."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from askless.finite.bitsets import Concepts


@dataclass(frozen=True)
class Leaf:
    """The rows of the table that give the answers on the way here."""

    candidates: tuple[int, ...]
    depth: int = field(default=0, init=False, repr=False)


@dataclass(frozen=True)
class Ask:
    """Run a test, and go on by its answer. `depth` is the most tests that can follow, with it."""

    test: int
    no: Tree = field(repr=False)
    yes: Tree = field(repr=False)
    depth: int


Tree = Ask | Leaf


def grow(concepts: Concepts, choose: Callable[[int], int | None]) -> Tree:
    """The tree of a strategy, which names a test that splits a version space, or None to stop."""
    steps = []
    stack = [concepts.everyone]
    while stack:
        alive = stack.pop()
        test = choose(alive)
        steps.append(Leaf(concepts.rows_of(alive)) if test is None else test)
        if test is not None:
            stack += [alive & concepts.says_yes[test], alive & ~concepts.says_yes[test]]
    done: list[Tree] = []
    for step in reversed(steps):
        if isinstance(step, Leaf):
            done.append(step)
        else:
            no, yes = done.pop(), done.pop()
            done.append(Ask(step, no, yes, 1 + max(no.depth, yes.depth)))
    return done[0]


def leaves(tree: Tree) -> Iterator[Leaf]:
    stack = [tree]
    while stack:
        node = stack.pop()
        if isinstance(node, Leaf):
            yield node
        else:
            stack += [node.no, node.yes]


def render_tree(tree: Tree, candidates: Sequence[str], tests: Sequence[str]) -> str:
    """The tree as indented text, one line for each test and each leaf."""
    lines = []
    stack = [(tree, "", "")]
    while stack:
        node, lead, indent = stack.pop()
        if isinstance(node, Ask):
            lines.append(f"{lead}{_one_line(tests[node.test])}?")
            stack.append((node.no, f"{indent}`- no: ", f"{indent}   "))
            stack.append((node.yes, f"{indent}|- yes: ", f"{indent}|  "))
        else:
            names = " or ".join(_one_line(candidates[row]) for row in node.candidates)
            alike = " (no test tells them apart)" if len(node.candidates) > 1 else ""
            lines.append(f"{lead}{names}{alike}")
    return "\n".join(lines)


def _one_line(name: str) -> str:
    return name if name.isprintable() else repr(name)
