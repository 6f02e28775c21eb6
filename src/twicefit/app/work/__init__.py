"""What a worker process does. Only here are the numerical libraries loaded."""
