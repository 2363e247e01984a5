"""The set of plausible models."""

from optimist_reference.planners.evi import PlausibleModels as PlausibleModels
