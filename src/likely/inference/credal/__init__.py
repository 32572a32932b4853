"""Bounds on a probability over all the distributions that a model's ranges allow."""
