"""Compiles the modules of hanenc_core/scan as one extension, so that the C compiler can inline across them.

Cython's `include` joins copies of the modules. A copy has its original's path and line numbers, so that compiler
messages and tracebacks point into the source. It differs in three ways, for which pure-Python Cython has no means:
imports of its siblings are gone, `Final` numbers are inlined, and the names of scan/native.py are spelt out.

HANENC_CHECKED=1 in the environment builds with bounds checks, which stop the process at the first stray access.
"""

import ast
import contextlib
import os
import runpy
import shutil
import sys
from graphlib import TopologicalSorter
from pathlib import Path

from Cython.Build import cythonize
from Cython.Compiler import Errors
from setuptools import Extension, setup

CHECKED = os.environ.get("HANENC_CHECKED") == "1"
BUILD = Path("build/checked" if CHECKED else "build/fast")
SCAN = Path("hanenc_core/scan")
DECORATORS = {"@native": ["cfunc", "nogil"], "@native_class": ["final", "no_gc", "cclass"]}
BUILT_INS = """cdef extern from *:
    void prefetch "__builtin_prefetch" (const void *) noexcept nogil
    int trailing_zeros "__builtin_ctzll" (unsigned long long) noexcept nogil
"""


def imported_sibling(statement: ast.stmt) -> Path | None:
    if isinstance(statement, ast.ImportFrom) and (statement.module or "").startswith("hanenc_core.scan."):
        return Path(*(statement.module or "").split(".")).with_suffix(".py")
    return None


def defined_name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
            return name
    return None


def is_constant(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.AnnAssign) and ast.unparse(statement.annotation) == "Final"


def constants_of(modules: dict[Path, ast.Module]) -> dict[str, int]:
    """The modules share one namespace, so this also refuses a name that two of them define."""
    namespace = runpy.run_path("hanenc_core/registry.py")
    homes: dict[str, Path] = {}
    constants = {}
    for path, module in modules.items():
        for statement in module.body:
            if (name := defined_name(statement)) and homes.setdefault(name, path) != path:
                raise ValueError(f"{homes[name]} and {path} both define {name}")
            if name and is_constant(statement):
                constants[name] = namespace[name] = int(eval(ast.unparse(statement.value), namespace))
    return constants


def copy_for_cython(path: Path, module: ast.Module, constants: dict[str, int]) -> str:
    lines = path.read_bytes().splitlines()  # the parser counts columns in bytes
    uses = [node for node in ast.walk(module) if isinstance(node, ast.Name) and node.id in constants]
    for use in sorted(uses, key=lambda use: -use.col_offset):
        line = lines[use.lineno - 1]
        lines[use.lineno - 1] = b"%s(%d)%s" % (line[: use.col_offset], constants[use.id], line[use.end_col_offset :])
    for statement in module.body:
        if is_constant(statement) or imported_sibling(statement):
            lines[statement.lineno - 1 : statement.end_lineno] = [b""] * (statement.end_lineno - statement.lineno + 1)
    for node in ast.walk(module):
        for decorator in getattr(node, "decorator_list", ()):
            if names := DECORATORS.get(f"@{ast.unparse(decorator)}"):
                spell_out(lines, decorator.lineno - 1, names, b" " * node.col_offset)
    return b"\n".join([*lines, b""]).decode()


def spell_out(lines: list[bytes], at: int, names: list[str], indent: bytes) -> None:
    """The blank lines above a definition make room for its decorators, so that no other line moves."""
    blank = max(number for number in range(at) if not lines[number].strip())  # other decorators may come first
    first = blank + 2 - len(names)
    if any(lines[first:blank]):
        raise ValueError(f"line {at + 1}: {lines[at].strip().decode()} needs more blank lines above it")
    lines[first : at + 1] = [*lines[blank + 1 : at], *(indent + b"@cython." + name.encode() for name in names)]


def write_copies() -> None:
    trees = {path: ast.parse(path.read_bytes(), path) for path in sorted(SCAN.rglob("[!_]*.py"))}
    imports = {path: sorted(filter(None, map(imported_sibling, tree.body))) for path, tree in trees.items()}
    modules = {path: trees[path] for path in TopologicalSorter(imports).static_order() if path.stem != "native"}
    constants = constants_of(modules)
    shutil.rmtree(BUILD, ignore_errors=True)
    for path, module in modules.items():
        (BUILD / path).parent.mkdir(parents=True, exist_ok=True)
        (BUILD / path).write_text(copy_for_cython(path, module, constants), "utf-8")
    (BUILD / "_compiled.pyx").write_text(BUILT_INS + "".join(f'include "{path.as_posix()}"\n' for path in modules))


# Cython's own checks do not reach C arrays and pointers, so the C compiler adds the checks for those.
CHECKS = [
    "-O1",
    "-fsanitize=bounds,object-size,signed-integer-overflow",
    "-fno-wrapv",
    "-fstrict-overflow",
    "-fsanitize-undefined-trap-on-error",
    "-fstack-protector-all",
]
# The C library clears a small object faster than the instruction that GCC would put in its place.
FAST = ["-O3", "-g0", "-fno-builtin-memset"]
# Python's own flags keep a register for the frame and let signed sums wrap, which stops loops from being vectorised.
FAST += ["-fomit-frame-pointer", "-fno-wrapv", "-fstrict-overflow"]
FOR_MSVC = ["/D__builtin_prefetch=__noop", "/D__builtin_ctzll=_tzcnt_u64"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "legacy_implicit_noexcept": True,  # a C function that returns no Python object never raises
    "binding": False,  # the interpreter calls built-in functions faster
    "embedsignature": True,
    "embedsignature.format": "clinic",
}

write_copies()
Errors.LEVEL = 3  # Cython would warn of the implicit noexcept once for every function
flags = FOR_MSVC if sys.platform == "win32" else CHECKS if CHECKED else FAST
with contextlib.chdir(BUILD):  # tracebacks give paths from the folder that Cython ran in
    (extension,) = cythonize(
        [Extension("hanenc_core.scan._compiled", ["_compiled.pyx"], extra_compile_args=flags)],
        compiler_directives=DIRECTIVES,
    )
extension.sources, extension.depends = [(BUILD / source).as_posix() for source in extension.sources], []
setup(ext_modules=[extension])
