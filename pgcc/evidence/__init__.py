"""From frames to log-likelihoods over lags and directions."""
