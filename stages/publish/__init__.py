"""The finished experiment to MLflow.

It runs on every `dvc repro` and reads only outputs, so cached stages, a teammate's `dvc pull` and
a server that was down all end in one run.
"""
