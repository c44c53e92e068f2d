"""Every estimator in one scenario: ``python -m stages.evaluate <scenario>``."""
