"""The message types that are installed."""

import importlib
import re
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory

_FIELD_TYPE = re.compile(r'^[ \t]*((?:\w+/)*[A-Z]\w*)', re.MULTILINE)
_SEPARATOR = '=' * 80


def message_class(type_name: str) -> Any:
    """Import a type such as std_msgs/msg/String. Raises `LookupError` if there is none."""
    package, _, name = type_name.partition('/msg/')
    try:
        _text_of(package, name)  # so that nothing but a package of messages is ever imported
        return getattr(importlib.import_module(f'{package}.msg'), name)
    except (ImportError, AttributeError):
        raise LookupError(type_name) from None


def installed_definition(type_name: str) -> str:
    """Join the .msg texts of a type and of all that it uses, or raise `LookupError`."""
    package, *_, name = type_name.split('/')
    needed = [(package, name)]
    texts: list[str] = []
    for package, name in needed:
        text = _text_of(package, name)
        texts.append(f'\n{_SEPARATOR}\nMSG: {package}/{name}\n{text}' if texts else text)
        for used in _FIELD_TYPE.findall(text):
            parts = used.split('/')
            if (found := (parts[0] if len(parts) > 1 else package, parts[-1])) not in needed:
                needed.append(found)
    return ''.join(texts)


def _text_of(package: str, name: str) -> str:
    try:
        return Path(get_package_share_directory(package), 'msg', f'{name}.msg').read_text('utf-8')
    except (OSError, ValueError):
        raise LookupError(f'{package}/msg/{name}') from None
