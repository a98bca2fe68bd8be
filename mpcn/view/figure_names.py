"""What the figures are called. Drawing one needs Altair, which is slow to load and which few runs need."""

OF_A_POINTER = ("affinity", "effect", "words")
FIGURES = (*OF_A_POINTER, "waterfall", "temperatures")
FORMS = (".svg", ".png", ".pdf")


def file_name(figure: str, pointer: int) -> str:
    """Without its suffix."""
    return f"{figure}-pointer-{pointer + 1}" if figure.endswith(OF_A_POINTER) else figure
