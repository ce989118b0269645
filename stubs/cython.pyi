"""The part of Cython's pure-Python mode that hanenc uses, typed for mypy. Cython ships no stub under this name."""

import builtins
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

type int = builtins.int
type Py_ssize_t = builtins.int
type bint = builtins.int
type void = None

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

def cfunc[T](function: T) -> T: ...
def inline[T](function: T) -> T: ...
def exceptval[T](*, check: bool) -> Callable[[T], T]: ...
def fused_type(*types: Any) -> Any: ...
def freelist[T](size: builtins.int) -> Callable[[T], T]: ...
def declare(type: Any, value: Any = ..., *, visibility: str = ...) -> Any: ...
def struct(**members: Any) -> Any: ...
def cast(type: Any, value: Any) -> Any: ...
def address(value: Any) -> Any: ...
def sizeof(type: Any) -> builtins.int: ...
