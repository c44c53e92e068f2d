"""Training with Lightning, for any network.

A network's folder in `pgcc.lab.models` describes its work as a `task.Task`. `fit.fit` trains one
task, and `run.train_and_export` takes a task for each seed all the way to ONNX files.
"""
