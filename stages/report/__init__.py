"""Scores to tables, plots and metrics, and the record of the run that goes to MLflow."""
