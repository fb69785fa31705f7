"""Journals and regions from every released format open whole. Never regenerate these files."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import askless

STORED = Path(__file__).parent / "stored"


def rule(point):
    return point["temp"] + 10 * point["cores"] > 90.05


@pytest.fixture
def journal(tmp_path):
    """Two tasks, with an audit, a skip, a correction and a pending question."""
    return shutil.copy(STORED / "v1.sqlite", tmp_path / "journal")


def test_a_version_1_journal_holds_every_answer_and_goes_on(journal):
    with askless.Study.open(journal) as study:
        assert (len(study.answers), len(study.pending)) == (28, 1)
        for (temp, cores), answer in study.answers:
            assert answer == rule({"temp": temp, "cores": cores})
        for question in study.pending + study.ask():
            study.tell(question.id, rule(question.point))
        assert len(study.answers) == 30


def test_a_version_1_region_holds_every_point_and_verifies(journal):
    region = askless.load_region(STORED / "v1.json")
    assert (region.columns, region.calls) == (("temp", "cores"), 14)
    assert (len(region.evidence.points), round(region.coverage, 3)) == (55, 0.597)
    points = np.random.default_rng(0).uniform([0, 0], [100, 10], (1000, 2))
    truth, inside = points @ [1, 10] > 90.05, region.contains(points)
    assert not (inside & ~truth).any()
    assert inside[truth].mean() > 0.8
    assert askless.verify(journal, region).ok
