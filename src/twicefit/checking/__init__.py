"""`twicefit check`: find claims files and snapshots, rerun them, and have them judged."""
