"""Speech and other sounds to the speech detector."""
