"""A short run of the campaign on answers, and evidence that it can fail."""

from campaigns import answers
from symgd.grading import Question


def test_no_mark_is_wrong_and_no_review_is_needless():
    counts, found = answers.run(2, seed=0)
    assert found == [] and all(counts[family.__name__, "answers"] for family in answers.FAMILIES)


def test_it_catches_a_marker_that_looks_only_at_the_value(monkeypatch):
    monkeypatch.setattr(Question, "assess", lambda self, text, answer, timeout: self.judge(answer, timeout))
    counts, _ = answers.run(1, seed=0)
    assert all(counts[family, "wrong"] for family in ("labels", "left_sides", "reasons"))
