"""The generated demo: a corpus with a planted truth."""
