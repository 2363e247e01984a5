"""The algorithms as their papers state them, written to be read beside those papers.

    UCRL2    learners/ucrl2.py, loop.py, sets/l1.py, planners/evi.py
    UCRL3    learners/ucrl3.py, loop.py, sets/box.py, planners/evi.py, planners/noss.py

A formula names its place in its source, or says that it was not checked against the paper. Where
the code differs from the source, the word "Departure" stands beside it.
"""
