"""What an editor shows of the names that `import lkgym` gives."""

import inspect
import re
from annotationlib import Format
from dataclasses import fields

import pytest

import lkgym
from lkgym.env.settings import SettingKeywords, Settings


@pytest.mark.parametrize("name", lkgym.__all__)
def test_each_parameter_has_a_type_and_a_place_in_the_docstring(name):
    thing = getattr(lkgym, name)
    assert thing.__doc__
    if inspect.isfunction(thing) or inspect.isfunction(thing.__init__):
        for parameter in inspect.signature(thing, annotation_format=Format.STRING).parameters.values():
            assert parameter.annotation is not parameter.empty
            assert re.search(rf"^ +\**{parameter.name}: ", thing.__doc__, re.MULTILINE), parameter.name


def test_the_keywords_are_the_settings():
    assert SettingKeywords.__annotations__ == {field.name: field.type for field in fields(Settings)}
