"""Input: reading, checking, resampling and framing."""
