"""What the talker network trains on: random meetings, as the shipped networks hear them."""
