"""The names that the old modules gave to launch configurations."""

from collections import OrderedDict

from salt_ext.legacy.naming import launch_config_names
from tests.legacy.support import md5


def test_inline_names_are_the_old_ones_on_any_python():
    config = [OrderedDict(image_id="a"), OrderedDict(groups=["a"], on=True)]
    assert launch_config_names("web", config) == [
        f"web-{md5(text)}"
        for text in (
            "[OrderedDict([('image_id', 'a')]), OrderedDict([('groups', ['a']), ('on', True)])]",
            "[OrderedDict({'image_id': 'a'}), OrderedDict({'groups': ['a'], 'on': True})]",
            "[{'image_id': 'a'}, {'groups': ['a'], 'on': True}]",
        )
    ]
