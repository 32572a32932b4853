"""Files to descriptions and back, one module a format."""
