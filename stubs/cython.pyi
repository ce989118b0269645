"""The part of Cython's pure-Python mode that hanenc uses, typed for mypy. Cython ships no stub under this name."""

import builtins
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeAlias, TypeVar

_T = TypeVar("_T")

int: TypeAlias = builtins.int
Py_ssize_t: TypeAlias = builtins.int
bint: TypeAlias = builtins.int
void: TypeAlias = None

# These are also subscripted, as in `uchar[256]`, or take part in pointer arithmetic.
double: Any
schar: Any
uchar: Any
short: Any
ushort: Any
sint: Any
uint: Any
longlong: Any
ulonglong: Any
size_t: Any
Py_buffer: Any
NULL: Any
pointer: Any
p_void: Any
p_char: Any
p_uchar: Any
p_short: Any
p_ushort: Any
p_sint: Any
p_uint: Any
p_const_char: Any
p_const_schar: Any
p_const_uchar: Any
p_const_short: Any
p_const_ushort: Any
p_const_sint: Any
p_const_uint: Any
nogil: AbstractContextManager[None]

def cfunc(function: _T) -> _T: ...
def inline(function: _T) -> _T: ...
def exceptval(*, check: bool) -> Callable[[_T], _T]: ...
def fused_type(*types: Any) -> Any: ...
def freelist(size: builtins.int) -> Callable[[_T], _T]: ...
def declare(type: Any, value: Any = ..., *, visibility: str = ...) -> Any: ...
def struct(**members: Any) -> Any: ...
def cast(type: Any, value: Any) -> Any: ...
def address(value: Any) -> Any: ...
def sizeof(type: Any) -> builtins.int: ...
