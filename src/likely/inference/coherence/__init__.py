"""What follows from the probabilities of a few propositions, by linear programming over worlds."""
