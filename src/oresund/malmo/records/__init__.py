"""Mission records, in the layout of Malmo's archives."""
