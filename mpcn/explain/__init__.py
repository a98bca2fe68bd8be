"""What one prediction rests on, and what would change it."""
