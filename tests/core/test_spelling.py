"""What may be another spelling of a value, and what is another value."""

import pytest

from salt_ext.core.spelling import resembles


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ("Mon:03:00", "mon:03:00"),
        ("shop.test", "shop.test."),
        ("8.0", "8.0.45"),
        ("web", "arn:aws:iam::123456789012:role/web"),
        (30, "30"),
        (True, "true"),
        (["a", "B"], ["b", "a"]),
        ('{"a": 1, "b": 2}', '{"b":2,"a":1}'),
        ({"zones": ["a", "b"]}, {"zones": ["b", "a"]}),
    ],
)
def test_spellings(sent, read):
    assert resembles(sent, read)


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ("web", None),
        ("web", ""),
        ("web", "web-old"),
        ("web", "arn:aws:iam::123456789012:role/old-web"),
        ("8.0", "8.01"),
        (8, 8.5),
        (True, False),
        (["a", "a"], ["a", "b"]),
        (["a"], ["a", "b"]),
        ({"a": 1}, {"a": 1, "b": 2}),
        ([], "[]"),
    ],
)
def test_other_values(sent, read):
    assert not resembles(sent, read)
