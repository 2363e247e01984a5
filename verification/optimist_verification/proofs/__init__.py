"""Proofs by symbolic execution of the fast twin's own kernels.

`maximisers`, `induction`, `noss` and `scopt` state the theorems. `executor` runs one
along every path, on the numbers of `reals` and the arrays of `inputs`, and `solver` asks z3.
"""
