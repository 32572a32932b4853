"""Causes, decisions, what matters to an answer, and its working."""
