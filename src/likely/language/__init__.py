"""Propositions: their syntax tree, their parser and their spelling as objects."""
