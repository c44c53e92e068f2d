"""Fine-tuning our network on a team's own rooms, noise and recordings.

`sources` lists the files and `device` reads and splits them. `task` trains on one part, and
`scoring` judges the result on the other.
"""
