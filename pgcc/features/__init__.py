"""What networks are fed. Training, evaluation and users share this code."""
