"""The networks. Each folder has a network, its data and its loss, which its ``task.py`` joins."""
