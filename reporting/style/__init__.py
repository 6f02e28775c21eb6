"""APA's rules and English: how numbers, names, units and lists are written."""
