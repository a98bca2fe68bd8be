"""Our own elements. Each is a script in scripts/."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime

from mpcn.charts import view


@st.cache_resource(show_spinner=False)
def _registered(name: str, server: object) -> Callable[..., Any]:
    """Once for each server, as Streamlit advises."""
    own = (Path(__file__).parent / "scripts" / f"{name}.js").read_text("utf-8")
    script = view.SCRIPT + re.sub("^import .*", "", own, flags=re.MULTILINE) if name == "view" else own
    return st.components.v2.component(name, html="<div></div>", js=script, isolate_styles=False)


def mount(name: str, key: str, data: dict[str, Any], **heard: Callable[[], None] | None) -> Any:
    """`heard` names what the script may send, each with a callback or None."""
    callbacks = {f"on_{event}_change": callback or (lambda: None) for event, callback in heard.items()}
    return _registered(name, id(Runtime.instance()) if Runtime.exists() else None)(key=key, data=data, **callbacks)
