import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import askless
from askless import Study
from tests.rules import assert_all_right

ROWS = np.random.default_rng(0).normal(size=(500, 3))
TRUTH = ROWS.sum(axis=1) > 1


def finish(study, truth=lambda point: point.sum() > 1):
    asked = []
    while questions := study.pending + study.ask(3):
        for question in questions:
            asked.append(tuple(question.point))
            study.tell(question.id, truth(question.point))
    return asked


def test_another_process_may_answer_while_this_one_holds_the_study(tmp_path):
    study = Study.for_labels(ROWS, assume="halfspace", journal=tmp_path / "j")
    first = study.ask(5) + study.ask(5)
    program = (
        "import askless, sys; study = askless.Study.open(sys.argv[1])\n"
        "for question in study.pending[::-2]: study.tell(question.id, question.point.sum() > 1)\n"
        "print(len(study.ask(2)))"
    )
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "j"], capture_output=True)
    assert done.stdout.strip() == b"2", done.stderr
    assert len(study.answers) == (len(first) + 1) // 2
    told = [tuple(point) for point, _ in study.answers]
    asked = told + finish(study)
    assert len(asked) == len(set(asked))
    assert_all_right(study.result(), TRUTH)


def test_the_opposite_answer_needs_a_correction_and_inferences_are_redone():
    study = Study.for_labels(np.arange(100.0)[:, None], assume=askless.Monotone(1), audit=0)
    [question] = study.ask()
    truth = question.point[0] >= 70
    study.tell(question.id, not truth)
    before = study.result()
    with pytest.raises(askless.InputError, match="correct=True"):
        study.tell(question.id, truth)
    study.tell(question.id, truth, correct=True)
    study.tell(question.id, truth)
    assert not (study.result().verdicts * before.verdicts > 0).any()
    finish(study, lambda point: point[0] >= 70)
    assert_all_right(study.result(), np.arange(100) >= 70)


def test_a_correction_clears_a_violation():
    study = Study.for_labels([[0], [1], [2]], assume="convex")
    with pytest.raises(askless.AssumptionViolated):
        finish(study, lambda point: point[0] != 1)
    with pytest.raises(askless.AssumptionViolated):
        study.result()
    [middle] = [e.id for e in study.history.entries.values() if e.point[0] == 1]
    study.tell(middle, True, correct=True)
    assert study.result().yes.all()


@pytest.mark.parametrize("said", [askless.SKIP, None, np.nan, 2])
def test_what_is_not_an_answer_gives_no_label_and_is_not_asked_again(said):
    study = Study.for_labels(ROWS, assume="halfspace")
    [question] = study.ask()
    study.tell(question.id, said)
    assert study.result().unknown.all()
    assert tuple(question.point) not in finish(study)
    assert_all_right(study.result(), TRUTH)


def test_a_skip_is_remembered_by_the_journal_and_may_still_be_answered(tmp_path):
    with Study.for_labels([[1.0]], assume="halfspace", journal=tmp_path / "j") as study:
        [question] = study.ask()
        study.tell(question.id, askless.SKIP)
    with Study.open(tmp_path / "j") as study:
        assert study.ask() == []
        assert study.result().stop == "stuck"
        study.tell(question.id, True)
        assert study.result().yes.all()


def test_an_answer_about_another_point_is_recorded_there():
    study = Study.for_labels(pd.DataFrame({"t": np.arange(100.0)}), assume=askless.Monotone(1))
    [question] = study.ask()
    assert isinstance(question.point["t"], int)
    study.tell(question.id, True, point={"t": 98})
    assert np.flatnonzero(study.result().yes).tolist() == [98, 99]
    assert study.pending == []


def test_each_correction_replaces_the_last_one():
    study = Study.for_labels(np.arange(100.0)[:, None], assume=askless.Monotone(1))
    [question] = study.ask()
    study.tell(question.id, True, point=[9])
    with pytest.raises(askless.InputError, match="already answered"):
        study.tell(question.id, True, point=[90])
    for answer, yeses, noes in ((True, 10, 0), (False, 0, 91), (askless.SKIP, 0, 0)):
        study.tell(question.id, answer, point=[90], correct=True)
        assert (study.result().yes.sum(), study.result().no.sum()) == (yeses, noes)


def test_mistakes_are_named():
    study = Study.for_labels(ROWS, assume="halfspace")
    with pytest.raises(askless.InputError, match="not the text 'yes'"):
        study.tell(study.ask()[0].id, "yes")
    with pytest.raises(askless.InputError, match="no question with the id 9"):
        Study.for_labels(ROWS, assume="halfspace").tell(9, True)
    with pytest.raises(askless.InputError, match="Try budget"):
        Study.for_labels(ROWS, assume="halfspace", bugdet=3)
