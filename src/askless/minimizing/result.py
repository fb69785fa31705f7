"""The result of `minimize`: the sets, and how much is proved about them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from askless import tables
from askless.errors import InputError
from askless.minimizing.items import Items, plain
from askless.minimizing.sets import Answers, members, set_of
from askless.results.run import Result, Run
from askless.results.wording import counted, spent

_SETS_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class MinimalSets(Result):
    """Sets of items that passed when asked, the smallest first.

    `complete` says that there is provably no other minimal set. What is proved holds if the test
    is monotone: adding items never turns a pass into a failure.
    """

    items: Items
    answers: Answers
    masks: tuple[int, ...]
    complete: bool
    all_sets: bool
    keep: str
    run: Run

    @property
    def sets(self) -> list[list[Any]]:
        """If the run was cut short before any set was minimal, the smallest one so far."""
        return [self.items.listed(chosen) for chosen in self.masks]

    @property
    def positions(self) -> list[list[int]]:
        """The same sets, by each item's place in the list, counting from 0."""
        return [members(chosen).tolist() for chosen in self.masks]

    @property
    def monotone(self) -> bool:
        """False once the answers show that adding items can make the test fail."""
        return self.answers.contradiction is None

    @property
    def minimal(self) -> list[bool]:
        """For each set, whether it is proved that no part of it passes."""
        return [self.monotone and not doubtful for doubtful in self._doubtful]

    @property
    def doubtful(self) -> list[list[Any]]:
        """For each set, the items that no answer shows to be needed."""
        return [self.items.listed(doubtful) for doubtful in self._doubtful]

    def why(self, item: Any, number: int = 0) -> list[Any]:
        """A set that was asked and failed, though it has all of `sets[number]` but this item."""
        if not 0 <= number < len(self.masks):
            raise InputError(f"there is no set {number}: there are {len(self.masks)}")
        copies = [at for at in self.positions[number] if self.items.items[at] == item]
        if not copies:
            raise InputError(f"{item!r} is not in set {number}")
        if copies[0] not in self._witnesses[number]:
            raise InputError(f"no answer shows that {item!r} is needed")
        return self.items.listed(self._witnesses[number][copies[0]])

    def facts(self) -> dict[str, Any]:
        """The summary as JSON."""
        return {
            "items": len(self.items.items),
            "keep": self.keep,
            "sets": [list(map(plain, chosen)) for chosen in self.sets],
            "positions": self.positions,
            "minimal": self.minimal,
            "doubtful": [list(map(plain, chosen)) for chosen in self.doubtful],
            "complete": self.complete,
            "monotone": self.monotone,
            **self.run.facts(),
        }

    def sentences(self) -> list[str]:
        return [*self.findings(), *self.proofs(), spent(self.run.facts())]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one item on each line, with a blank line between sets."""
        lines = ("".join(f"{self.items.labels[at]}\n" for at in each) for each in self.positions)
        with tables.atomic_output(path) as file:
            file.write("\n".join(lines).encode())

    def __repr__(self) -> str:
        sizes = [chosen.bit_count() for chosen in self.masks]
        return (
            f"<MinimalSets: sizes {sizes} among {counted(len(self.items.items), 'item')}; "
            f"{counted(self.calls, 'call')}, stop={self.stop!r}>"
        )

    @cached_property
    def _witnesses(self) -> list[dict[int, int]]:
        return [self.answers.witnesses(chosen) for chosen in self.masks]

    @cached_property
    def _doubtful(self) -> list[int]:
        pairs = zip(self.masks, self._witnesses, strict=True)
        return [chosen & ~set_of(witnesses) for chosen, witnesses in pairs]

    def findings(self) -> Iterator[str]:
        count, other = len(self.items.items), "no" if self.keep == "yes" else "yes"
        if self.answers.fails(self.answers.everything) and not self.masks:
            yield (
                f"With all {counted(count, 'item')} the oracle says {other}, so there is nothing "
                f"to minimize. If that is the answer to keep, give keep='{other}' (--keep {other})."
            )
        elif not self.masks:
            yield f"No set has been answered {self.keep} so far."
        elif self.masks == (0,):
            yield f"The oracle says {self.keep} with no items at all. Check that it reads them."
        else:
            for chosen, minimal in list(zip(self.masks, self.minimal, strict=True))[:_SETS_SHOWN]:
                kind = "A minimal set" if minimal else "A set that passes"
                yield f"{kind}, {chosen.bit_count():,} of {count:,}: {self.items.in_words(chosen)}"
            if len(self.masks) > _SETS_SHOWN:
                yield f"... and {counted(len(self.masks) - _SETS_SHOWN, 'more set')}."

    def proofs(self) -> Iterator[str]:
        if self.answers.contradiction is not None:
            passed, failed = self.answers.contradiction
            yield (
                "The test is not monotone: a set that passes fails once it also has "
                f"{self.items.in_words(failed & ~passed)}. So it is not proved that no smaller "
                f"part of a set passes{', or that there is no other set' if self.all_sets else ''}."
            )
        if doubtful := next(filter(None, self._doubtful), 0):
            yield f"No answer shows that these are needed: {self.items.in_words(doubtful)}."
        elif any(self.masks) and self.monotone:
            yield "Each item is needed, if adding items never turns a pass into a failure."
        elif any(self.masks):
            yield "Leaving out any one item was tried, and failed."
        if self.all_sets and any(self.masks) and self.monotone:
            yield "The list is proved complete." if self.complete else "There may be other sets."
