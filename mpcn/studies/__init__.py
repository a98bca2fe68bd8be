"""Several seeds and settings in one table: plan -> runs -> figures -> table."""
