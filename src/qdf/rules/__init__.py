"""Estimated parameters: fitting, scoring and estimating error, for a batch of samples at once."""
