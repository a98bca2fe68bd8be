"""The Streamlit front end: the shell, and the parts that pages are made of."""
