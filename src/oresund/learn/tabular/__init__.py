"""Learners that keep a row of numbers for each state that they have acted in."""
