"""One run's results against another's: for a pull request, and before a network is shipped."""
