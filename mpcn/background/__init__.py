"""Training that the app starts, in a process of its own."""
