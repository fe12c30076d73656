"""One module for each task: its conditions, and what its write-up concluded."""
