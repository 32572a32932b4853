"""Fuzzy controllers as plain immutable data."""
