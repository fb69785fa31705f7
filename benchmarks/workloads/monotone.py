"""Monotone oracles of different kinds, behind the interface of `cases.py`.

Each takes a seed for its hidden constants, so that a rule can be drawn that nothing was tuned on.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.workloads.cases import (
    Array,
    Case,
    _judged,
    _lognormal,
    _within,
    dc_dispatch,
    schedulability,
)


def _case(name, score, directions, yes_share, median=None) -> Case:
    """Yes where a monotone score reaches the level that about this share of the points reach.

    Points are uniform in the unit box, or log-normal around `median`.
    """
    width = len(directions)
    lower, upper = np.zeros(width), np.ones(width) if median is None else 5.0 * median

    def uniform(rng: np.random.Generator, n: int) -> Array:
        return rng.uniform(size=(n, width))

    draw = uniform if median is None else _within(_lognormal(median, 0.1, 0.45), lower, upper)
    level = np.quantile([score(x) for x in draw(np.random.default_rng(0), 500)], 1 - yes_share)
    columns = tuple(f"x{k}" for k in range(width))
    judged = _judged(lambda x: {"score": float(score(x))}, {"score": f">= {level}"})
    return Case(name, columns, lower, upper, "monotone", draw=draw, directions=directions, **judged)


def thresholds(seed: int = 0) -> Case:
    """A minimum of thresholds: each of six resources must reach its own level."""
    needs = np.random.default_rng(seed).uniform(0.5, 1.5, 6)
    return _case("thresholds", lambda x: (x / needs).min(), (1,) * 6, 0.5, np.ones(6))


def staircase(seed: int = 0) -> Case:
    """Step-shaped: four loads are each rounded up to whole machines, which share one budget."""
    rng = np.random.default_rng(seed)
    machines, prices = rng.uniform(3, 7, 4), rng.uniform(1, 3, 4)
    return _case("staircase", lambda x: -prices @ np.ceil(machines * x), (-1,) * 4, 0.5)


def link_budget(seed: int = 0) -> Case:
    """Smooth: do two radio channels, each with bandwidth and power, carry enough this far?"""
    gains = np.random.default_rng(seed).uniform(2, 8, 2)

    def capacity(x: Array) -> float:
        bandwidth, power = x[:2] + 0.01, x[2:4]
        return bandwidth @ np.log2(1 + gains * power / (bandwidth * (0.2 + x[4]) ** 2))

    return _case("link_budget", capacity, (1, 1, 1, 1, -1), 0.6, np.ones(5))


def recipes(seed: int = 0) -> Case:
    """A union of boxes: is there stock, of five kinds, for any one of eight recipes?"""
    needs = np.random.default_rng(seed).uniform(0.05, 1, (8, 5)) ** 2
    return _case("recipes", lambda x: (x / needs).min(axis=1).max(), (1,) * 5, 0.4)


def project(seed: int = 0) -> Case:
    """A longest path: do eight tasks, in four stages with random links, end by the deadline?"""
    rng = np.random.default_rng(seed)
    waits = (rng.random((3, 2, 2)) < 0.5) | np.eye(2, dtype=bool)

    def slack(x: Array) -> float:
        ends = x[:2]
        for links, durations in zip(waits, x[2:].reshape(3, 2), strict=True):
            ends = (links * ends).max(axis=1) + durations
        return -ends.max()

    return _case("project", slack, (-1,) * 8, 0.7, rng.uniform(2, 6, 8))


def reliability(seed: int = 0) -> Case:
    """Smooth, with products: does a bridge network of five unreliable links usually connect?"""
    least = np.random.default_rng(seed).uniform(0.2, 0.6, 5)

    def connects(x: Array) -> float:
        a, b, c, d, bridge = least + (1 - least) * x
        joined = (a + b - a * b) * (c + d - c * d)
        return bridge * joined + (1 - bridge) * (1 - (1 - a * c) * (1 - b * d))

    return _case("reliability", connects, (1,) * 5, 0.3)


def rugged(seed: int = 0) -> Case:
    """No structure to find: a vote of 300 random orthants in three columns."""
    corners = np.random.default_rng(seed).uniform(size=(300, 3))
    return _case("rugged", lambda x: (x >= corners).all(axis=1).sum(), (1,) * 3, 0.5)


def monotone_dispatch() -> Case:
    return replace(dc_dispatch(), directions=(-1,) * 5)


def random_order_calls(rows: Array, truth: Array) -> int:
    """The baseline: ask each open row in turn, and infer by dominance. Greater is better."""
    is_open, calls = np.ones(len(rows), dtype=bool), 0
    for position, (row, yes) in enumerate(zip(rows, truth, strict=True)):
        if is_open[position]:
            calls += 1
            is_open &= ~(rows >= row if yes else rows <= row).all(axis=1)
    return calls


MONOTONE_CASES: dict[str, Callable[[], Case]] = {
    "schedulability": schedulability,
    "dc_dispatch": monotone_dispatch,
    "thresholds": thresholds,
    "staircase": staircase,
    "link_budget": link_budget,
    "recipes": recipes,
    "project": project,
    "reliability": reliability,
    "rugged": rugged,
}
