"""The module in whose name a user's FILE.py runs.

numba writes that name into the cache of the file's own `@njit(cache=True)` functions, and imports
it when any later program loads them. So this module must exist, and keep its name. It stays empty,
which makes the file's classes travel to workers by value.
"""
