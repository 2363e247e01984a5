"""Proofs by symbolic execution of the fast twin's own kernels.

`maximisers`, `induction`, `noss` and `scopt` state the theorems. `executor` runs one
along every path, on the numbers of `reals` and the arrays of `inputs`, and `solver` asks z3.
`any_size` proves whole kernels by invariants, `floats` bounds rounding, and `second_opinion`
asks cvc5.
"""
