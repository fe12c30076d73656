"""Building a mission's starting world from its XML."""
