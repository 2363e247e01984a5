"""The outward padding of radii and interval ends covers their rounding (docs/floats.md).

`formulas` bounds the relative error of the kernels' formulas, on the numbers of `gappa`.
`padding` shows with z3 that `fit` outweighs errors of that size.
"""
