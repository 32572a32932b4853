"""The models that users hold. Each method hands over to a function in a lower layer."""
