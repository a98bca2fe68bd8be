"""From a person's review file to one clean table, with an account of every row. Start at `reviews.read_reviews`."""
