"""Training scenes to the paper's feature matrices."""
