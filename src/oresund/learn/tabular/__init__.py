"""Tabular learners, which keep a row of action values for each state that they have acted in."""
