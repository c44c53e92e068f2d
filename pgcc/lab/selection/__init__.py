"""Which trained models are scored."""
