"""Random partial beliefs that are coherent, since they are read off one distribution."""

import numpy as np


def random_beliefs(variables, count, seed, *, width=0.0):
    """Clauses, conjunctions and conditionals of up to three literals, with their probabilities."""
    random = np.random.default_rng(seed)
    worlds = random.random((2000, variables)) < random.uniform(0.2, 0.8, variables)
    beliefs = {}
    while len(beliefs) < count:
        first = len(beliefs) % variables  # So that every variable is mentioned.
        others = random.choice(variables - 1, random.integers(1, 3), replace=False)
        chosen = [first, *(first + 1 + others) % variables]
        signs = random.random(len(chosen)) < 0.5
        texts = [f"{'' if sign else 'not '}x{v}" for v, sign in zip(chosen, signs, strict=True)]
        holds = worlds[:, chosen] == signs
        form = random.integers(3)
        if form == 0:
            text, chance = " or ".join(texts), holds.any(axis=1).mean()
        elif form == 1:
            text, chance = " and ".join(texts), holds.all(axis=1).mean()
        else:
            text = f"{texts[0]} | {', '.join(texts[1:])}"
            chance = holds[holds[:, 1:].all(axis=1), 0].mean()
        beliefs[text] = max(float(chance) - width, 0.0), min(float(chance) + width, 1.0)
    return beliefs
