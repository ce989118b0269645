"""The two failures that are no bug: a command that can't go on, and a document that can't be judged."""

from enum import StrEnum


class UserError(Exception):
    """Something that the user can mend. The message is one line, and is shown without a traceback."""


class Reason(StrEnum):
    """Why a document was rejected. Readers and alerts match on these codes, so they never change."""

    NULL_VALUE = "null_value"
    UNREADABLE_RECORD = "unreadable_record"
    BAD_ENVELOPE = "bad_envelope"
    BAD_WARC = "bad_warc"
    NOT_A_DOCUMENT = "not_a_document"
    CORRUPT_COMPRESSION = "corrupt_compression"
    BAD_CHUNK_HEADER = "bad_chunk_header"
    MISSING_CHUNK = "missing_chunk"
    CONFLICTING_CHUNK = "conflicting_chunk"
    SUPERSEDED = "superseded"
    CHUNK_TIMEOUT = "chunk_timeout"
    DOCUMENT_TOO_LARGE = "document_too_large"
    BATCH_TOO_LARGE = "batch_too_large"
    TOO_MANY_UNFINISHED = "too_many_unfinished"
    UNFINISHED_TOO_LARGE = "unfinished_too_large"
    CPU_LIMIT = "cpu_limit"
    MEMORY_LIMIT = "memory_limit"
    SPOOL_LIMIT = "spool_limit"
    INTERNAL_ERROR = "internal_error"


class Rejection(Exception):
    """A document can't be judged. The detail is for people, and never quotes the document."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail

    def bare(self) -> Rejection:
        """Itself, fit to be kept. With its traceback it would hold the frames' buffers in a reference cycle."""
        self.__traceback__ = self.__context__ = None
        return self
