"""Speech and other sounds to the examples that the talker network trains on."""
