"""The elements of a mission, each declared once with Malmo's defaults and ranges."""
