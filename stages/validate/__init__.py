"""Check every stage's outputs, and write the verdicts as JUnit XML."""
