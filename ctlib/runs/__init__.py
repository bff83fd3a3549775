"""Trained runs: their names, what they cost, how they train and where they are kept."""
