"""Variables, node kinds and graphs, as plain immutable data."""
