"""Other ways to find minimal sets. Each gets a test that counts a set once, however often asked.

ddmin is picire's. QuickXplain follows Junker, "QuickXplain: preferred explanations and relaxations
for over-constrained problems". MARCO follows Liffiton and others, "Fast, flexible MUS enumeration".
"""

import logging


class Counted:
    """A test of a list of positions, with a cache. `calls` counts the distinct sets."""

    def __init__(self, test):
        self._test, self._seen = test, {}

    def __call__(self, chosen):
        key = frozenset(chosen)
        if key not in self._seen:
            self._seen[key] = bool(self._test(sorted(key)))
        return self._seen[key]

    @property
    def calls(self):
        return len(self._seen)


def ddmin(items, test):
    import picire

    logging.getLogger("picire").setLevel(logging.ERROR)
    outcomes = {True: picire.Outcome.FAIL, False: picire.Outcome.PASS}
    return sorted(picire.DD(lambda chosen, _: outcomes[test(chosen)])(list(items)))


def quickxplain(items, test):
    def explain(background, has_grown, candidates):
        if has_grown and test(background):
            return []
        if len(candidates) == 1:
            return candidates
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_second = explain(background + first, True, second)
        return explain(background + from_second, bool(from_second), first) + from_second

    test(items)
    return sorted(explain([], False, list(items)))


def by_deletion(items, test):
    kept = list(items)
    for item in items:
        if test(without := [other for other in kept if other != item]):
            kept = without
    return kept


def marco(items, test, shrink=quickxplain):
    """With maximal seeds, so that a seed that fails needs no growing."""
    found, failed = [], []
    while (seed := _maximal_seed(frozenset(items), found, failed)) is not None:
        if test(seed):
            found.append(frozenset(shrink(sorted(seed), test)))
        else:
            failed.append(seed)
    return [sorted(chosen) for chosen in found]


def _maximal_seed(items, found, failed):
    """A largest set that holds no set in `found` and lies within none in `failed`."""
    stack, seen = [items], set()
    while stack:
        seed = stack.pop()
        if seed in seen or any(seed <= other for other in failed):
            continue
        seen.add(seed)
        held = next((other for other in found if other <= seed), None)
        if held is not None:
            stack.extend(seed - {item} for item in sorted(held))
            continue
        for item in sorted(items - seed):
            if not any(other <= seed | {item} for other in found):
                seed |= {item}
        return seed
    return None
