"""What questions return."""
