"""One module for each task: its arms, and what its write-up concluded."""
