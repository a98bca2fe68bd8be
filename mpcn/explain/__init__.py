"""What one score rests on, and what would change it. `output` is the shape, and each folder here is one output."""
