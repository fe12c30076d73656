"""Malmo's observation handlers, as a vector for learners."""
