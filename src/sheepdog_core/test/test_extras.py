"""An extra is installed when it is first needed, but only in an environment of ./sheepdog."""

import sys

import pytest

from sheepdog_core.extras import MissingExtraError, require_extra


def test_only_an_environment_of_our_own_is_added_to(tmp_path, monkeypatch):
    module = tmp_path / 'heavy_library.py'
    script = f'import sys, pathlib; pathlib.Path({str(module)!r}).write_text(repr(sys.argv[1:]))'
    (tmp_path / 'sheepdog').write_text(script)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, 'prefix', str(tmp_path / 'environments/name/venv'))
    with pytest.raises(MissingExtraError, match=r'a camera needs heavy_library.*\.\[one\]'):
        require_extra('one', 'heavy_library', 'a camera')
    monkeypatch.setattr(sys, 'prefix', str(tmp_path / '.sheepdog/name/venv'))
    require_extra('two', 'heavy_library', 'a camera')
    assert module.read_text() == "['--fetch', 'two']"
