"""One scenario to impulse responses: ``python -m stages.simulate <scenario>``."""
