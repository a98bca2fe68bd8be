"""What reviewers praise and criticise."""
