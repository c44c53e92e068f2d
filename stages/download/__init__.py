"""Speech to a split corpus."""
