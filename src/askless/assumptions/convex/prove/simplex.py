"""The simplex method on many small programs at once. Nothing here is trusted.

Each program writes a target as a sum of generators with weights that are not negative, at the
least cost. With the origin inside a hull, its points at cost 1 and its directions at cost 0, that
least cost is the target's *gauge*: below 1 inside the hull, and above 1 outside.

The generator that enters a basis depends on the basis alone. So targets that have taken the same
pivots share one *node*, with one inverse and one pass over the generators.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from askless.points import Bools, Floats, Indices

_OPTIMAL = 1e-11  # a generator that gains less does not enter: the cost errs high
_LEAST_PIVOT = 1e-11  # a smaller entry is rounding noise
_PRICING_CELLS, _PRICING_COLUMNS = 1 << 15, 2048  # a block of gains stays in the processor's cache
_FEW_GENERATORS, _FEW_PLANES = 256, 32  # with fewer, single precision saves nothing
_PIVOTS_PER_COLUMN = 40  # ten times the usual need; a solve that is cut short errs high


@dataclass(frozen=True, eq=False)
class Solutions:
    """Where each target's pivots ended: its gauge lies between `floor` and `cost`.

    Where `floor` is positive, `normals @ z <= 1` holds on the hull, and `floor` is the value of
    the left side at the target. The position `len(generators)` in a basis means the apex.
    """

    bases: Indices
    weights: Floats
    normals: Floats
    cost: Floats
    floor: Floats

    def only(self, kept: Bools) -> Solutions:
        return Solutions(*(values[kept] for values in vars(self).values()))

    def put(self, where: Indices, others: Solutions) -> None:
        for name, values in vars(self).items():
            values[where] = getattr(others, name)


def solve(
    generators: Floats,
    targets: Floats,
    bases: Indices,
    nodes: Indices,
    goals: Floats,
    give_up: float,
    apexes: Floats | None = None,
) -> Solutions:
    """Pivot until a target's cost is at most its goal, is optimal, or must exceed `give_up`.

    `generators` holds each one's cost in its last column, points before directions. Target i
    starts in the cone of `bases[nodes[i]]`. `apexes` gives each basis one more point to use.
    """
    count, width = targets.shape
    solved = Solutions(
        np.empty((count, width), dtype=np.intp),
        *np.empty((2, count, width)),
        *np.empty((2, count)),
    )
    prices = np.ascontiguousarray((generators * np.append(np.ones(width), -1.0)).T)
    rough = prices.astype(np.float32) if len(generators) > _FEW_GENERATORS else None
    costs = np.append(generators[:, -1], 1.0)
    first_direction = int(generators[:, -1].sum())
    inverses = np.asarray(np.linalg.inv(generators[bases, :-1]), dtype=np.float64)
    weights = np.maximum(np.einsum("nd,nde->ne", targets, inverses.take(nodes, axis=0)), 0.0)
    live = np.arange(count)
    for pivots_left in range(_PIVOTS_PER_COLUMN * (width + 2), -1, -1):
        basic_costs = costs.take(bases)
        normals = np.einsum("mde,me->md", inverses, basic_costs)
        entering, gain, bounded = _price(normals, prices, rough, first_direction)
        vectors = generators.take(entering, axis=0)[:, :-1]
        if apexes is not None:
            apex_gain = np.einsum("md,md->m", normals, apexes) - 1
            better = apex_gain > gain
            entering[better], gain[better] = len(generators), apex_gain[better]
            vectors[better] = apexes[better]
        shrink = bounded / (1 + np.maximum(gain, 0.0))
        cost = np.einsum("nd,nd->n", weights, basic_costs.take(nodes, axis=0))
        floor = cost * shrink.take(nodes)
        ended = (cost <= goals) | (floor > give_up) | (gain <= _OPTIMAL).take(nodes)
        if not pivots_left:
            ended[:] = True
        if ended.any():
            out, kept = np.flatnonzero(ended), np.flatnonzero(~ended)
            at, where = nodes.take(out), live.take(out)
            solved.bases[where] = bases.take(at, axis=0)
            solved.weights[where] = weights.take(out, axis=0)
            solved.normals[where] = normals.take(at, axis=0) * shrink.take(at)[:, None]
            solved.cost[where], solved.floor[where] = cost.take(out), floor.take(out)
            live, nodes, goals = live.take(kept), nodes.take(kept), goals.take(kept)
            weights = weights.take(kept, axis=0)
        if not len(live):
            break
        columns = np.einsum("md,mde->me", vectors, inverses)
        leaving = _exchange(weights, columns.take(nodes, axis=0))
        parents, leaving, nodes = _branch(nodes, leaving, bases.shape)
        bases = bases.take(parents, axis=0)
        bases[np.arange(len(parents)), leaving] = entering.take(parents)
        inverses = _pivot(inverses.take(parents, axis=0), columns.take(parents, axis=0), leaving)
        apexes = None if apexes is None else apexes.take(parents, axis=0)
    return solved


def _price(
    normals: Floats, prices: Floats, rough: Any, first_direction: int
) -> tuple[Indices, Floats, Bools]:
    """The generator furthest beyond each plane, how far, and whether no direction crosses it."""
    planes = np.ones((len(normals), len(prices)))
    planes[:, :-1] = normals
    if rough is None or len(planes) < _FEW_PLANES:
        entering, gain = furthest(planes, prices)
    else:
        # Single precision is twice as quick. Any generator that gains may enter, but only double
        # precision can show that none does.
        entering = furthest(planes.astype(np.float32), rough)[0]
        gain = np.einsum("md,dm->m", planes, prices.take(entering, axis=1))
        error = 2e-6 * (np.abs(planes) @ np.abs(prices).max(axis=1))
        unsure = np.flatnonzero(~(gain > 100 * error))
        entering[unsure], gain[unsure] = furthest(planes[unsure], prices)
        error[unsure] = 0
        gain += error
    crossing = (prices[:, first_direction:].T @ planes.T).max(axis=0, initial=0)
    return entering, gain, crossing <= _OPTIMAL


def furthest(rows: Any, columns: Any) -> tuple[Indices, Floats]:
    """The place and value of the greatest entry in each row of `rows @ columns`."""
    places, values = np.zeros(len(rows), dtype=np.intp), np.full(len(rows), -np.inf)
    for first in range(0, columns.shape[1], _PRICING_COLUMNS):
        part, found = columns[:, first : first + _PRICING_COLUMNS], np.empty_like(places)
        size = max(32, _PRICING_CELLS // part.shape[1])
        for start in range(0, len(rows), size):
            (rows[start : start + size] @ part).argmax(axis=1, out=found[start : start + size])
        found += first
        value = np.einsum("md,dm->m", rows, columns.take(found, axis=1))
        places, values = np.where(value > values, found, places), np.maximum(value, values)
    return places, values


def _exchange(weights: Floats, columns: Floats) -> Indices:
    """Move weight onto the entering generator, in place, until another runs out; return which."""
    rows = np.arange(len(weights))
    leaving = ((columns - _LEAST_PIVOT) / (weights + 1e-200)).argmax(axis=1)
    moved = weights[rows, leaving] / np.maximum(columns[rows, leaving], _LEAST_PIVOT)
    weights -= moved[:, None] * columns
    np.maximum(weights, 0.0, out=weights)
    weights[rows, leaving] = moved
    return leaving


def _branch(
    nodes: Indices, leaving: Indices, shape: tuple[int, ...]
) -> tuple[Indices, Indices, Indices]:
    """The next nodes, as a parent and a leaving position each, and each target's among them."""
    children = nodes * shape[1] + leaving
    used = np.zeros(shape[0] * shape[1], dtype=bool)
    used[children] = True
    made = np.flatnonzero(used)
    numbers = np.empty(len(used), dtype=np.intp)
    numbers[made] = np.arange(len(made))
    return *np.divmod(made, shape[1]), numbers.take(children)


def _pivot(inverses: Floats, columns: Floats, leaving: Indices) -> Floats:
    rows = np.arange(len(leaving))
    scaled = inverses[rows, :, leaving] / np.maximum(columns[rows, leaving], _LEAST_PIVOT)[:, None]
    inverses -= np.einsum("md,me->mde", scaled, columns)
    inverses[rows, :, leaving] = scaled
    return inverses
