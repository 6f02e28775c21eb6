"""What can be asked of a fit, and the records of its answers. There is no arithmetic here."""
