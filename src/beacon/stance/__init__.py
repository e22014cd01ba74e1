"""Each trial's stance on a topic, with the criteria that show it. docs/ask.md gives the rules."""

from beacon.stance.answers import ANSWERS, Answer, Evidence, Question, Verdict
from beacon.stance.topic import Topic

__all__ = ["ANSWERS", "Answer", "Evidence", "Question", "Topic", "Verdict"]
