"""From log-likelihoods over time to answers."""
