"""Exported models: an ONNX graph with a card that says how to feed it."""
