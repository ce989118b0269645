"""The hot loops, as typed Python that setup.py compiles into the one module `_compiled`.

They run without the GIL on C arrays and pointers. Only `layout` and `hand_set` are ever imported uncompiled.
"""
