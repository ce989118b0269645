"""Compiles the modules of hanenc_core/scan as one extension, so that the C compiler can inline across them.

HANENC_CHECKED=1 in the environment builds with bounds checks, which stop the process at the first stray access.
"""

import os
import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("HANENC_CHECKED") == "1"
SIBLING_IMPORT = re.compile(r"^from hanenc_core\.scan\.(\w+) import (?:\([^)]*\)|.*)$", re.MULTILINE)
CONSTANT = re.compile(r"^([A-Z][A-Z0-9_]*): Final = (.*)$", re.MULTILINE)
DECORATORS = {
    "native": ["cython.cfunc", "cython.nogil", "cython.exceptval(check=False)"],
    "native_class": ["cython.final", "cython.no_gc", "cython.cclass"],
}


def joined_source() -> str:
    """The modules in import order, without their imports of each other."""
    modules = {path.stem: path.read_text("utf-8") for path in sorted(Path("hanenc_core/scan").glob("[!_]*.py"))}
    order = TopologicalSorter({name: SIBLING_IMPORT.findall(text) for name, text in modules.items()}).static_order()
    return SIBLING_IMPORT.sub("", "\n".join(modules[name] for name in order if name != "native"))


def with_decorators_spelt_out(source: str) -> str:
    def spell_out(use: re.Match[str]) -> str:
        return "\n".join(f"{use[1]}@{decorator}" for decorator in DECORATORS[use[2]])

    return re.sub(rf"^( *)@({'|'.join(DECORATORS)})$", spell_out, source, flags=re.MULTILINE)


def with_constants_inlined(source: str) -> str:
    """Pure-Python Cython has no compile-time constants, which array sizes and tight loops need."""
    values: dict[str, int] = {}
    for name, expression in CONSTANT.findall(source):
        if name in values:
            raise ValueError(f"two modules of hanenc_core/scan define {name}")
        values[name] = eval(expression, {}, values)
    return re.sub(rf"\b({'|'.join(values)})\b", lambda use: f"({values[use[0]]})", CONSTANT.sub("", source))


joined = Path("build/checked" if CHECKED else "build/fast") / "_compiled.pyx"
joined.parent.mkdir(parents=True, exist_ok=True)
joined.write_text(with_constants_inlined(with_decorators_spelt_out(joined_source())), "utf-8")

# Cython's own checks do not reach C arrays and pointers, so the C compiler adds the checks for those.
CHECKS = ["-O1", "-fsanitize=bounds,object-size", "-fsanitize-undefined-trap-on-error", "-fstack-protector-all"]
# The C library clears a small object faster than the instruction that GCC would put in its place.
FAST = ["-O3", "-g0", "-fno-builtin-memset"]
extension = Extension(
    "hanenc_core.scan._compiled",
    [joined.as_posix()],
    extra_compile_args=[] if sys.platform == "win32" else CHECKS if CHECKED else FAST,
)
directives = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,  # the interpreter calls built-in functions faster
    "embedsignature": True,
    "embedsignature.format": "clinic",
}
setup(ext_modules=cythonize([extension], compiler_directives=directives))
