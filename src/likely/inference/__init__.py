"""Descriptions and questions to factors, and numbers to results."""
