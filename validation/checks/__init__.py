"""Results against what was recorded earlier: published figures, and snapshots."""
