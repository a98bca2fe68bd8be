"""The second output: how likely the user is to review the item next."""
