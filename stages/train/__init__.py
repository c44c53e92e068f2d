"""Feature matrices to a trained network."""
