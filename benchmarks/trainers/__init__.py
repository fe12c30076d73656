"""The contenders of `learners.py`, one library a module.

Each has `trainer(learner, settings, inputs)`. It gives a function that trains for a moment on
`NoiseEnvs`, and one that counts the steps so far.
"""
