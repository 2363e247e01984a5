"""Proofs of whole kernels for every size, by loop invariants over z3's arrays.

`sorting` and `sweep` state the theorems. `interpreter` reads the kernels' source, on the numbers
of `values`, and `paths` asks z3.
"""
