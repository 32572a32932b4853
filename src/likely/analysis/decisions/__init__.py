"""The best policies of an influence diagram, and what information is worth."""
