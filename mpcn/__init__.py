"""MPCN Explorer."""
