"""Run folders: their files, and reading, writing and resuming them."""
