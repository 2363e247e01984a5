"""Proofs by symbolic execution of the fast twin's own kernels.

`ranking`, `maximisers`, `induction`, `noss` and `scopt` state the theorems. `executor` runs one
along every path, on the numbers of `reals` and the arrays of `memory`, and `solver` asks z3.
"""
