"""A short seeded term, and evidence that its checks can fail."""

from campaigns import classroom
from symgd.grading.gradebooks import Gradebook


def test_no_edit_and_no_mark_is_lost():
    assert classroom.run(2) == []


def test_a_gradebook_that_overlooks_edits_is_caught(monkeypatch):
    monkeypatch.setattr(Gradebook, "_is_untouched", lambda self, index: True)
    assert "an edit in the gradebook was lost" in dict(classroom.run(1, seed=5))
