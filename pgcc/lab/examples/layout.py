"""The examples' HDF5 file. Its groups ``train`` and ``validation`` have a dataset for each input of
the network and one for the labels, with a row for each scene."""

KIND, LABELS = "examples", "azimuth_deg"
VOTE_STEPS = 255  # votes are most of the file, so each takes a byte
