"""Random rooms, noises and imperfect microphones, mixed into training clips.

`bank` simulates the rooms, `pool` holds the sounds, and `mixing` joins them as `settings` says.
The order of the random draws is part of the recipe: the same seed gives the same clips.
"""
