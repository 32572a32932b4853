"""Learning with continuous variables: linear Gaussian nodes, which discrete parents may switch."""
