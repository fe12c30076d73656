"""What a mission asks for that is refused, ignored, or simulated only in part."""
