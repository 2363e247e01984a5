"""What the checks need to know of each kind of confidence set, one module per kind."""

from optimist_core.discovery import members

members(__name__)
