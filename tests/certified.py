"""What `verify` does with claims, for tests that hold a closure."""

from askless.assumptions.protocol import Transcript


def confirmed(assumption, closure, points, verdicts):
    transcript = Transcript(closure.space, closure.points, closure.answers, closure.headroom)
    return assumption.confirms(transcript, points, verdicts, closure.certify(points, verdicts))
