import numpy as np
import pytest

from likely import jit
from likely.engine.uniforms import STREAMS, Uniforms


def xoshiro(state):
    s = [int(word) for word in state]
    while True:
        yield ((s[0] + s[3]) % 2**64 >> 11) / 2**53
        shifted = (s[1] << 17) % 2**64
        s[2] ^= s[0]
        s[3] ^= s[1]
        s[1] ^= s[2]
        s[0] ^= s[3]
        s[2] ^= shifted
        s[3] = (s[3] << 45) % 2**64 | s[3] >> 19


@pytest.mark.parametrize("form", ["plain", "compiled"])
def test_each_stream_is_xoshiro(form, monkeypatch):
    monkeypatch.setattr(jit.Kernel, "sized", lambda kernel, work: getattr(kernel, form))
    seed = np.random.SeedSequence(5)
    uniforms = Uniforms(seed)
    streams = list(map(xoshiro, np.random.SFC64(seed).random_raw((4, STREAMS)).T))
    for _ in range(2):
        expected = [[next(stream) for stream in streams] for _ in range(3)]
        assert uniforms.random(3, STREAMS).tolist() == expected
