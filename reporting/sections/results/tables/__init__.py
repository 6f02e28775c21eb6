"""The tables of the Results: those of the whole model, and those of one passage."""
