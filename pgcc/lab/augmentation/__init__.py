"""Random rooms, noises and imperfect microphones, mixed into training clips."""
