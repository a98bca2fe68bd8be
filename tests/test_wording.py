import pytest

from mpcn.wording import counted, percent


def test_only_one_is_singular():
    assert [counted(count, "text") for count in (0, 1, 1200)] == ["0 texts", "1 text", "1,200 texts"]


@pytest.mark.parametrize(
    ("share", "said"), [(0, "0%"), (0.001, "under 1%"), (0.01, "1%"), (0.5, "50%"), (0.999, "over 99%"), (1, "100%")]
)
def test_some_is_never_rounded_to_none_or_all(share, said):
    assert percent(share) == said
