"""Virtual-clock versions of standard modules, for the program. Libraries get the real ones."""
