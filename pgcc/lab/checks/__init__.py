"""Checks of the pipeline's outputs. Each raises an `InputError` that names the fault."""
