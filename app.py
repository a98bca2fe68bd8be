"""MPCN Explorer: `streamlit run app.py`."""

import streamlit as st

from mpcn.ui import warm


def main() -> None:
    warm.wait()
    from mpcn.ui import shell

    shell.run()


# Declared as an App, because otherwise a deep link to a cold server would run a file of pages/ without the shell.
app = st.App(main, lifespan=warm.lifespan)

if __name__ == "__main__":
    main()
