"""Malmo's protocol over TCP: a `client` of real games, and a `server` for real clients."""
