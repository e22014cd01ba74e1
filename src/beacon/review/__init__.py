"""Active learning of a user's own question: the learner, its stopping rule and its store."""

from typing import TYPE_CHECKING, Any

from beacon.review.names import get_question_path, load_trained_topic

if TYPE_CHECKING:
    from beacon.review.loop import Review

__all__ = ["Review", "get_question_path", "load_trained_topic"]


def __getattr__(name: str) -> Any:
    """Import `Review` on first use, since `beacon ask` must not load scikit-learn."""
    if name != "Review":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from beacon.review.loop import Review

    return Review
