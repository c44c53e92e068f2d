"""The paper's feature matrices, stored for training."""
