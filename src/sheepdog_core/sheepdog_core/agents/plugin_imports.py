"""Let a plug-in import the files beside it, and find the user's own modules that it imports."""

import ast
import contextlib
import hashlib
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from sheepdog_core.wording import listed

# These are identified by sheepdog's version, also in a clone.
_OUR_PACKAGES = {
    'dog_agent', 'hw_bridge', 'occlusion_sim', 'sheep_agent', 'sheepdog', 'sheepdog_bringup',
    'sheepdog_core', 'sheepdog_emulation', 'sheepdog_lab', 'sheepdog_msgs', 'sheepdog_viewer',
}  # fmt: skip


class _FolderFinder:
    """Finds modules in the plug-ins' folders. Workers would inherit `sys.path` in a wrong order."""

    def __init__(self) -> None:
        self.folders: list[str] = []

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        specs = (PathFinder.find_spec(name, [folder]) for folder in self.folders if path is None)
        return next(filter(None, specs), None)


_FINDER = _FolderFinder()


def import_from(folder: Path) -> None:
    """Search a folder for modules, after what is installed and before other plug-ins' folders."""
    entry = str(folder)
    if entry in sys.path or _FINDER.folders[:1] == [entry]:
        return
    if _FINDER not in sys.meta_path:
        sys.meta_path.append(_FINDER)
    others = [each for each in _FINDER.folders if each != entry]
    _FINDER.folders = [entry, *others]
    # Two versions of a dog, in two folders, may each have their own `helpers.py`.
    for name, module in list(sys.modules.items()) if others else ():
        top = name.partition('.')[0]
        file = str(getattr(module, '__dict__', {}).get('__file__'))
        beside_other = file.startswith(tuple(f'{each}/{top}{s}' for each in others for s in './'))
        if beside_other and PathFinder.find_spec(top, [entry]):
            del sys.modules[name]
            if name != top:  # a folder without __init__.py has no file to know it by
                sys.modules.pop(top, None)


def own_files(module: str) -> set[Path]:
    """Return the user's files behind a loaded module: its own, and all that those import.

    The source is read, and not `sys.modules`, so that every process gives the same answer.
    """
    files: set[Path] = set()
    waiting, seen = [module], set()
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        if not (spec := _own_spec(name)):
            continue
        waiting.append(name.rpartition('.')[0])
        if spec.origin and Path(spec.origin).is_file():
            files.add(Path(spec.origin))
            # An import that cannot be resolved, or a file that is no source, leads no further.
            with contextlib.suppress(ImportError, SyntaxError, ValueError):
                waiting.extend(_imported(Path(spec.origin), spec.parent or ''))
    return files


def version_with(version: str, files: set[Path]) -> str:
    """Add the names and one digest of some files to a version, whatever folder they are in."""
    if not files:
        return version
    parts = sorted((file.name, hashlib.sha256(file.read_bytes()).hexdigest()) for file in files)
    digest = hashlib.sha256(repr(parts).encode()).hexdigest()
    return f'{version} with {listed(name for name, _ in parts)} sha256:{digest}'


def _own_spec(name: str) -> ModuleSpec | None:
    """Find a module without importing it, unless it is Python's, ours or an installed library's."""
    package, _, last = name.rpartition('.')
    spec = None
    if package:
        if (parent := _own_spec(package)) and parent.submodule_search_locations:
            spec = _spec_in(name, last, list(parent.submodule_search_locations))
    elif name not in _OUR_PACKAGES:
        with contextlib.suppress(ImportError, ValueError):
            spec = find_spec(name)
    place = Path(spec.origin or '' if spec else '')
    installed = {'site-packages', 'dist-packages'} & set(place.parts)
    return None if installed or place.is_relative_to(sysconfig.get_path('stdlib')) else spec


def _spec_in(name: str, last: str, folders: list[str]) -> ModuleSpec | None:
    # By its last name, since the full one would need its package to have been imported.
    if not (found := PathFinder.find_spec(last, folders)):
        return None
    spec = ModuleSpec(name, None, origin=found.origin)
    if found.submodule_search_locations is not None:
        spec.submodule_search_locations = [str(Path(folder, last)) for folder in folders]
    return spec


def _imported(file: Path, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                yield (base := resolve_name('.' * level + (module or ''), package))
                yield from (f'{base}.{alias.name}' for alias in names)
            case ast.Call(
                ast.Name('import_module') | ast.Attribute(_, 'import_module'),
                [ast.Constant(str(name)), *_],
            ):
                yield resolve_name(name, package)
