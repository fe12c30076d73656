"""What the program gets when it imports these modules. Libraries get the real ones."""
