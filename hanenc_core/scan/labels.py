"""Finds the charset that a Content-Type value, a meta tag or an XML declaration names."""

import cython

from hanenc_core.scan.ascii import is_digit, is_letter, lower
from hanenc_core.scan.layout import NO_ENCODING
from hanenc_core.scan.native import native
from hanenc_core.scan.tables import Model


@native
def hash_label(label: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.uint:
    """Only letters and digits count, so that `GB_2312` and `gb-2312` are one label."""
    key: cython.uint = 1
    at: cython.Py_ssize_t
    for at in range(size):
        if is_letter(label[at]) or is_digit(label[at]):
            key = (key ^ lower(label[at])) * 0x01000193
    return key


def label_key(label: bytes) -> int:
    return hash_label(label, len(label))


@native
def after_word(
    data: cython.p_const_uchar, at: cython.Py_ssize_t, size: cython.Py_ssize_t, word: cython.p_const_char
) -> cython.Py_ssize_t:
    """The place just past the first `word`, in any case, from `at` on; or 0."""
    start: cython.Py_ssize_t
    for start in range(at, size):
        matched: cython.int = 0
        while word[matched] and start + matched < size and lower(data[start + matched]) == word[matched]:
            matched += 1
        if not word[matched]:
            return start + matched
    return 0


@native
def named_encoding(
    model: Model, data: cython.p_const_uchar, size: cython.Py_ssize_t, key: cython.p_const_char, quoted: cython.bint
) -> cython.int:
    """The encoding after `key=`. Unless `quoted`, a key inside quotes is some attribute's text and is passed over."""
    start: cython.Py_ssize_t = 0
    inside: cython.bint = False
    while True:
        at: cython.Py_ssize_t = after_word(data, start, size, key)
        if not at:
            return NO_ENCODING
        while start < at:
            inside ^= data[start] == ord('"')
            start += 1
        while at < size and data[at] <= ord(" "):
            at += 1
        if at < size and data[at] == ord("=") and (quoted or not inside):
            break
    while at < size and not is_letter(data[at]) and not is_digit(data[at]) and data[at] != ord(";"):
        at += 1
    start = at
    while at < size and (is_letter(data[at]) or ord("0") <= data[at] <= ord(":") or data[at] in b"-_."):
        at += 1
    return cython.cast(cython.int, model.labels.get(hash_label(data + start, at - start))) - 1
