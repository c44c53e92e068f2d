"""Several talkers at once: who is heard in each frame, and from where."""
