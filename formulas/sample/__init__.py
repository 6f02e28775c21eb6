"""From a table to the analysed rows, with the reason why each other row is out."""
