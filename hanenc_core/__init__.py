"""Character encoding, language and garbled-text detection, Chinese first."""

from hanenc_core import compat
from hanenc_core.explanation import Explanation, explain
from hanenc_core.model import ModelError, load_model
from hanenc_core.registry import KINDS
from hanenc_core.results import Detection, Span, Verdict
from hanenc_core.scan._compiled import Detector, Model, analyze, detect
from hanenc_core.text import decode, repair

__all__ = [
    "KINDS",
    "Detection",
    "Detector",
    "Explanation",
    "Model",
    "ModelError",
    "Span",
    "Verdict",
    "analyze",
    "compat",
    "decode",
    "detect",
    "explain",
    "load_model",
    "repair",
]
