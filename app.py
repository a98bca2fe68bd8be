"""MPCN Explorer: `streamlit run app.py`."""

import streamlit as st

from mpcn.ui import server


def main() -> None:
    server.load_libraries()
    from mpcn.ui import shell

    shell.run()


# Declared as an App, because otherwise a deep link to a cold server would run a file of pages/ without the shell.
app = st.App(main, lifespan=server.lifespan, middleware=server.MIDDLEWARE, routes=server.ROUTES)

if __name__ == "__main__":
    main()
