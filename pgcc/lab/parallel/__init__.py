"""Running many tasks at once, here or on a cluster."""
