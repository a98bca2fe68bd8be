"""The second output: how likely a user is to review an item next. It is not part of the published MPCN."""
