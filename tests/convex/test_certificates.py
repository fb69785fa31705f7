"""The checker confirms no wrong label, whichever part of the prover lies."""

from dataclasses import replace

import numpy as np
import pytest

import askless
from askless import Convex
from askless.assumptions.convex.prove import hull
from askless.assumptions.protocol import NO, YES, Transcript
from askless.space import space_of
from tests.certified import confirmed

ROWS = np.random.default_rng(0).standard_normal((300, 2))


def disc(points):
    return (points**2).sum(axis=-1) < 2


def cheaper(honest):
    """A simplex method that scales every cost down, so that all points seem inside."""

    def solve(*arguments):
        solved = honest(*arguments)
        shrunk = np.minimum(solved.cost, 0.5)
        weights = solved.weights * (shrunk / solved.cost)[:, None]
        return replace(solved, cost=shrunk, weights=weights)

    return solve


def test_verify_fails_on_every_wrong_label_of_a_lying_prover(monkeypatch, tmp_path):
    # The prover checks its solver's weights itself, so that check has to lie as well.
    monkeypatch.setattr(hull.Hull, "room", lambda _, points, *__: np.ones(len(points)), False)
    monkeypatch.setattr(hull, "solve", cheaper(hull.solve))
    monkeypatch.setattr(type(Convex().closure(space_of(ROWS, "ab"))), "conflict", lambda _: None)
    labels = askless.label(ROWS, disc, assume="convex", audit=0, journal=tmp_path / "j", budget=30)
    wrong = np.count_nonzero(np.where(disc(ROWS), labels.no, labels.yes))
    assert wrong > 5
    assert askless.verify(tmp_path / "j", labels).failed >= wrong


@pytest.fixture
def square(closure_of):
    return closure_of([(0, 0), (4, 0), (0, 4), (4, 4)], [(6, 2), (2, 9)], bounds=(-9, 9))


def forged(closure, proved, claimed, verdict, change):
    """Whether the certificate of one point, changed, passes for another."""
    verdicts = np.array([verdict], dtype=np.int8)
    assert confirmed(Convex(), closure, np.array([proved], float), verdicts)[0]
    [proofs] = closure.certify(np.array([proved], float), verdicts)
    transcript = Transcript(closure.space, closure.points, closure.answers, closure.headroom)
    return Convex().check(transcript, np.array([claimed], float), verdicts, [change(proofs)])[0]


def weighed(proofs, bases, weights, anchor_share=0.0):
    parts = np.array([[bases]]), np.array([[weights]], float), np.array([[anchor_share]])
    return replace(proofs, mixtures=type(proofs.mixtures)(*parts))


@pytest.mark.parametrize(
    ("claimed", "change"),
    [
        ((5, 2), lambda p: p),
        ((5, 2), lambda p: weighed(p, [0, 1, 3], [-0.25, 0.75, 0.5], 1e-3)),
        ((5, 2), lambda p: weighed(p, [0, 1, 3], [np.nan, np.inf, 0], 1)),
        ((5, 2), lambda p: weighed(p, [77, 1, 3], [1, 0, 0], 1)),
        ((5, 2), lambda p: replace(weighed(p, [0], [0], 1), anchor=np.array([5.0, 2]))),
        ((5, 2), lambda p: replace(p, pins=(0,))),
        ((5, 2), lambda p: replace(p, mixtures=None)),
        ((5, 2), lambda p: _citing_a_no(p, np.array([5.0, 2]))),
    ],
)
def test_a_forged_yes_fails(square, claimed, change):
    assert not forged(square, (3, 2), claimed, YES, change)


def _citing_a_no(proofs, point):
    weights = np.linalg.solve(
        [[0, 0, 6], [0, 4, 2], [1, 1, 1]], [*(point - proofs.anchor / 10), 0.9]
    )
    assert (weights > 0).all()
    return replace(weighed(proofs, [0, 2, 4], weights, 0.1), answers=np.arange(5))


def test_a_forged_no_fails(square):
    assert forged(square, (8, 2), (8, 2), NO, lambda p: p)
    assert not forged(square, (8, 2), (5, 2), NO, lambda p: p)
    assert not forged(square, (8, 2), (8, 2), NO, lambda p: replace(p, noes=np.array([5])))
    assert not forged(square, (8, 2), (8, 2), NO, lambda p: replace(p, noes=None))
