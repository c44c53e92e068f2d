"""The command ``pgcc-phat``."""
