"""Questions about networks with continuous variables.

`reduction` turns a question into one about a discrete network, which the engine answers.
"""
