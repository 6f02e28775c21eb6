"""What every folder uses: errors, array types, tolerances, keywords and progress."""
