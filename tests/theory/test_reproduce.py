"""Every check passes, and fails when the code that it checks is broken."""

import inspect
import re
import sys
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from askless.cli.commands import askless
from askless.errors import InputError
from askless.theory import (
    bumps,
    classes,
    finite,
    labeller,
    measures,
    reproduce,
    sizes,
    synthesis,
    valiant,
)
from askless.theory.measures import games
from askless.theory.synthesis import halfplanes, halving, learners
from askless.theory.valiant import adversaries, boosting, model, schemes, simplices, two_slice

MANUAL = (Path(__file__).parents[2] / "docs" / "papers.md").read_text(encoding="utf-8")


def edit(function, old, new):
    """A mutation that rewrites one piece of a function's source."""

    def apply(monkeypatch):
        source = textwrap.dedent(inspect.getsource(function))
        assert source.count(old) == 1
        mutated = {}
        exec(source.replace(old, new), function.__globals__, mutated)
        monkeypatch.setattr(function, "__code__", mutated[function.__name__].__code__)

    return apply


def swap(name, wrong):
    """A mutation that replaces a measure. `wrong` gets the real one, then the arguments."""

    def apply(monkeypatch):
        real = getattr(measures, name)
        monkeypatch.setattr(measures, name, lambda *args, **options: wrong(real, *args, **options))

    return apply


MUTATIONS = {
    "valiant-model": edit(model.examples, "_mass(target, weights)", "np.ones(len(target))"),
    "version-spaces": edit(finite.version_space, "==", "!="),
    "compression": edit(finite.follow, "if ask(", "if not ask("),
    "adaptivity": edit(schemes.least_nonadaptive, "targets[:, None]", "targets[:1, None]"),
    "closure-dimension": swap("one_star_number", lambda _, c: measures.star_number(c)),
    "closure-learner": edit(model.closure_learner, "logical_and", "logical_or"),
    "nonadaptive-scheme": edit(schemes.minimal_star, "lacking == 1", "lacking >= 1"),
    "majority-vote": edit(boosting.majority_vote, ">= runs", "> 0"),
    "boosting": edit(boosting.boosting_stages, "covered | majority", "covered & majority"),
    "uniform-success": edit(schemes.uniform_learner, " / measures.count_labellings(concepts)", ""),
    "weak-scheme": edit(schemes.weak_scheme, ">= len(sample)", "> 0"),
    "full-scheme": edit(schemes.full_scheme, "while left", "if left"),
    "query-closures": swap("query_closure", lambda real, c, k: real(c, k + 1)),
    "scheme-to-learner": edit(
        schemes.certify, "oracle.transcript", "dict.fromkeys(points[:1], True)"
    ),
    "characterization": edit(schemes._compiled_run, "oracle(point)", "pass"),
    "scheme-size": edit(schemes._compiled_run, "drawn.tolist()", "sample"),
    "output-dimension": edit(simplices.candidate_simplices, "*wedge, _lid", "*hull.rays, _lid"),
    "sample-complexity": edit(games.sample_complexity, '== "synthesis"', '!= "passive"'),
    "halving-bound": edit(halving.halving_set_from_tree, " - (labellings.bit_length() - 2)", ""),
    "union": edit(schemes.union_learner, "logical_and", "logical_or"),
    "hidden-subset": edit(adversaries.hidden_subset, "9 * budget", "5 * budget"),
    "hidden-negative": edit(adversaries.Adversary.play, "rng.permutation", "np.arange"),
    "co-singletons": edit(classes.co_singletons, "empty=full", "empty=False"),
    "two-slice": edit(two_slice.two_slice_learner, "not oracle((seen[at], 0))", "False"),
    "finite-sets": edit(classes.all_subsets, "repeat=n))", "repeat=n))[1:]"),
    "conjunctions": edit(classes.monotone_conjunctions, "== masks[:, None]", "> 0"),
    "cube-halfspaces": edit(classes.cube_halfspaces, "_LARGEST_WEIGHT[d]", "1"),
    "triangle": edit(simplices._first_safe, "all(map", "any(map"),
    "hull-simplex": edit(
        simplices.candidate_simplices, "combinations(faces, rank)", "[tuple(faces[:rank])]"
    ),
    "point-location": edit(labeller.locate_points, "verdicts == YES", "verdicts != UNKNOWN"),
    "intersections": edit(simplices.candidate_polytopes, "min(halfspaces,", "min(1,"),
    "wild-closures": edit(classes.wild_closures, "(0, 1)))", "(0, 0)))"),
    "query-models": edit(learners.learn, '"pool": in_pool', '"pool": family.synthesis'),
    "thresholds": edit(
        learners.label_threshold, "line[bisect_left(line, True, key=ask) :]", "filter(ask, line)"
    ),
    "singleton-labellings": edit(learners.label_interval, "(ask, pool)", "(ask, pool[::2])"),
    "convex-curve": edit(halfplanes.halfplane_rounds, "> _ROUND_QUERIES", "> len(points) // 2"),
    "askless-labeller": edit(labeller._drive, "chooser.propose(turn)", "None"),
    "halfspace-teaching": edit(halfplanes.halfspace_teaching_set, "outside) / 2", "outside) * 9"),
    "epsilon-net": edit(learners.learn_from_net, "net_size(family.vc, error, risk)", "family.vc"),
    "centerpoint": edit(halfplanes.centerpoint, "* width < count", "== 0"),
    "halfplane-round": edit(halfplanes.quadrants, "whole((-centre[0], 1, 0))", "whole((0, 1, 0))"),
    "teaching-dimension": edit(halving.teaching_set, "not labelling[point]", "point % 2 == 0"),
    "membership-halving": edit(halving.membership_halving_rounds, ">= len(alive)", "> 0"),
    "synthesized-teaching": swap(
        "synthesized_teaching_dimension",
        lambda _, *case: measures.identification_complexity(*case),
    ),
    "bump-class": edit(bumps.simulate, "y -= _height(bump, x)", "pass"),
    "bump-lower-bound": edit(
        bumps.best_success, "frozenset(), queries", "frozenset(), queries + 1"
    ),
    "identification": swap(
        "identification_complexity",
        lambda real, c, pool: replace(real(c, pool), witness=real(c, []).witness),
    ),
    "halving-learner": edit(halving.halving_learner, "for point in halving", "for point in points"),
    "parities": edit(classes.parities, "bits.T % 2", "bits.T"),
    "forest": edit(classes.forest, "all_subsets(n)", "all_subsets(n) & False"),
    "halving-from-tree": edit(halving.halving_set_from_tree, "- 2))", "- 1))"),
    "proper-output": edit(halving.closest_concept, "(matrix != output)", "(matrix < output)"),
    "randomized": edit(halving.random_learner, "replace=False", "replace=True"),
    "forest-union": edit(classes.disjoint_union, ".astype(bool)", ".cumsum(axis=0) > 0"),
}

# These keep the outputs valid and break only a bound, so they show that the bound is tight enough.
SMALL_NET = edit(sizes.net_size, ")) / error)", ")) / error / 20)")
SMALL_SCHEME = edit(sizes.scheme_size, "return size", "return size // 10")
BROKEN_BOUNDS = {
    "hull-simplex": edit(
        simplices.hull_simplex_learner, "locate_points(corners, oracle)", "map(oracle, corners)"
    ),
    "intersections": edit(
        simplices._first_safe,
        "Oracle(ask)",
        "Oracle(ask); [oracle(v) for c in candidates for v in c.vertices]",
    ),
    "query-closures": swap("query_closure", lambda real, c, k: real(c, 3 if k == 2 else k)),
    "full-scheme": edit(schemes.full_scheme, "weak(left,", "weak(left[len(left) // 2 :],"),
    "halving-bound": swap(
        "halving_dimension",
        lambda real, _, pool: measures.identification_complexity(classes.singletons(31), pool),
    ),
    "randomized": edit(games.randomized_identification_complexity, "+ _TIE", "- _TIE"),
    "epsilon-net": SMALL_NET,
    "valiant-model": SMALL_NET,
    "scheme-to-learner": SMALL_SCHEME,
    "characterization": SMALL_SCHEME,
}


def verdict(name):
    [record] = reproduce.run(name)
    return record.verdict


@pytest.mark.parametrize("name", MUTATIONS)
def test_a_check_passes_until_its_algorithm_is_broken(name, monkeypatch):
    [record] = reproduce.run(name)
    assert record.verdict == "pass", record
    MUTATIONS[name](monkeypatch)
    assert verdict(name) == "fail"


@pytest.mark.parametrize("name", BROKEN_BOUNDS)
def test_a_check_fails_when_only_its_bound_is_broken(name, monkeypatch):
    BROKEN_BOUNDS[name](monkeypatch)
    [record] = reproduce.run(name)
    assert record.verdict == "fail", record
    assert "no error" not in record.expected


def test_an_illustration_still_fails_if_its_claim_does(monkeypatch):
    monkeypatch.setattr(sizes, "simplex_size", lambda *_, **__: 3)
    assert verdict("simplex-error") == "fail"


@pytest.mark.parametrize(
    ("name", "shown", "counts"),
    [
        ("adaptivity", "checked", "1 checked, 0 only illustrated"),
        ("candidate-counts", "illustrated", "0 checked, 1 only illustrated"),
    ],
)
def test_the_command_tells_checked_from_illustrated(name, shown, counts):
    result = CliRunner().invoke(askless, ["reproduce", name])
    assert result.exit_code == 0
    assert f"  {shown}\n" in result.output
    assert counts in result.output


def test_a_claim_with_no_mutation_is_not_called_checked():
    assert {name: verdict(name) for name in set(reproduce.CHECKS) - set(MUTATIONS)} == {
        "simplex-error": "illustrated",
        "candidate-counts": "illustrated",
        "conjecture": "open",
    }
    [record] = reproduce.run("conjecture")
    assert "finite class" in record.measured


def test_with_no_name_the_checks_run_in_order():
    records = reproduce.run()
    assert [next(records).name for _ in range(3)] == list(reproduce.CHECKS)[:3]


def test_an_unknown_name_is_refused_at_once_with_the_nearest():
    with pytest.raises(InputError, match=r"'Boostng'.*'boosting'"):
        reproduce.run("Boostng")


def test_the_manual_lists_every_check_and_no_other():
    cells = re.findall(r"^\|.*\|(.*`.*)\|$", MANUAL, flags=re.MULTILINE)
    assert set(re.findall(r"`([a-z-]+)`", " ".join(cells))) == set(reproduce.CHECKS)


@pytest.mark.parametrize("module", [valiant, synthesis])
def test_the_manual_gives_the_signature_of_every_learner(module):
    others = "boost", "majority_vote", "membership_halving", "learn", "learn_from_net", "Family"
    for name in module.__all__:
        if name.endswith(("_learner", "_scheme")) or name in others:
            parameters = ", ".join(inspect.signature(getattr(module, name)).parameters)
            assert f"`{name}({parameters})`" in MANUAL.replace("=None", "")


def test_figures_are_written(tmp_path, monkeypatch):
    monkeypatch.setattr(reproduce.experiments, "_TARGETS", 2)
    paths = reproduce.draw_figures(tmp_path / "new")
    assert sorted(paths) == sorted((tmp_path / "new").iterdir())
    assert [path.read_bytes()[:4] for path in paths] == [b"\x89PNG"] * 3


def test_figures_name_what_is_in_the_way(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write figures"):
        reproduce.draw_figures(tmp_path / "file")
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(InputError, match="'plot' extra"):
        reproduce.draw_figures(tmp_path)
