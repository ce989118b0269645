"""Keeps a bug that one document meets from stalling its partition."""

import logging
import traceback

from consumer.errors import Reason, Rejection

log = logging.getLogger(__name__)


def as_rejection(error: Exception) -> Rejection:
    if isinstance(error, Rejection):
        return error
    # The exception's message is left out, as it may quote the document.
    name = type(error).__name__
    stack = "".join(traceback.format_tb(error.__traceback__))
    log.error("judging a document raised %s", name, extra={"stack": stack})
    return Rejection(Reason.INTERNAL_ERROR, f"hanenc failed on this document with {name}; please report it")
