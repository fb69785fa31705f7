"""Other ways to learn a region or label a table. Each learner returns its `contains`."""

from collections.abc import Callable

import numpy as np
from sklearn.svm import SVC, OneClassSVM

import askless
from askless.space import space_of


def _space(rows):
    return space_of(rows, [str(at) for at in range(rows.shape[1])])


def hull(examples, oracle, bounds, budget, rng) -> Callable:
    """The hull of the examples, with no calls."""
    options = {"assume": "convex", "bounds": bounds, "budget": 0, "journal": False}
    return askless.learn_region(examples, oracle, **options).contains


def hull_and_rays(examples, oracle, bounds, budget, rng, calls_each=4) -> Callable:
    """Bisect outward from the centre through examples on the hull, and keep every yes."""
    centre, yeses, flat = examples.mean(axis=0), [], _space(examples).flat
    whitened = (examples - centre) @ np.linalg.pinv(np.linalg.qr(examples - centre, mode="r"))
    outward = rng.standard_normal((20 * budget, examples.shape[1]))
    outermost = list(dict.fromkeys((outward @ whitened.T).argmax(axis=1)))
    for ray in examples[outermost[: budget // calls_each]] - centre:
        low, high = 1.0, 2.0
        for _ in range(calls_each):
            middle = (low + high) / 2
            point = np.clip(centre + middle * ray, *bounds)
            if flat.holds(point[None])[0] and oracle(point):  # clipping can leave the flat
                low = middle
                yeses.append(point)
            else:
                high = middle
    return hull(np.vstack([examples, *yeses]), oracle, bounds, 0, rng)


def one_class_svm(examples, oracle, bounds, budget, rng) -> Callable:
    centre, scale = examples.mean(axis=0), examples.std(axis=0)
    model = OneClassSVM(nu=0.05).fit((examples - centre) / scale)
    return lambda points: model.predict((points - centre) / scale) > 0


def active_svc(examples, oracle, bounds, budget, rng, batch=20) -> Callable:
    """Uncertainty sampling among jittered examples, refitting after each batch."""
    centre, scale = examples.mean(axis=0), examples.std(axis=0)
    points, answers, model = examples, np.ones(len(examples), dtype=bool), None
    for _ in range(budget // batch):
        near = examples[rng.integers(len(examples), size=2000)]
        candidates = np.clip(rng.normal(near, scale), *bounds)
        if model is not None:
            doubt = np.abs(model.decision_function((candidates - centre) / scale))
            candidates = candidates[np.argsort(doubt)]
        points = np.vstack([points, candidates[:batch]])
        answers = np.append(answers, [oracle(point) for point in candidates[:batch]])
        if not answers.all():
            model = SVC(C=100).fit((points - centre) / scale, answers)
    return lambda points: model.predict((points - centre) / scale)
