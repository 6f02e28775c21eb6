"""What every folder uses: errors, questions, array types, tolerances, keywords and progress."""
