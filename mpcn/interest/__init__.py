"""The scorer behind interest: which item a user takes up next. Axes: row (a review by the user), item, signal."""
