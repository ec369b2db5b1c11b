"""Find the source files behind a plug-in, and forget its modules once one has been edited."""

import ast
import contextlib
import importlib
import linecache
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import cache_from_source, find_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from sheepdog_core.files.fingerprints import OWN_PACKAGES, file_fingerprint, joint_fingerprint
from sheepdog_core.wording import listed

# The shipped dogs and sheep are plug-ins too. The rest of sheepdog cannot be replaced as it runs.
_NOT_RELOADED = {*OWN_PACKAGES, '__main__'} - {'dog_agent', 'sheep_agent'}
_STDLIB = Path(sysconfig.get_path('stdlib')).parts


class _Source(NamedTuple):
    """A module's file, as it was when a plug-in first needed it."""

    package: str  # the module's first name
    file: Path
    fingerprint: str
    imports: tuple[str, ...]


_sources: dict[tuple[str, Path], _Source] = {}  # by module and file


def watch(module: str) -> list[_Source]:
    """Return the sources behind a module. Call this before its import, to notice any later edit.

    It follows the imports in the source, not `sys.modules`, so every process finds the same.
    """
    names, found = [module], []
    for name in names:
        if spec := _editable_spec(name):
            source = _source_of(name, spec)
            found += [source] if source else []
            further = {name.rpartition('.')[0], *(source.imports if source else ())}
            names += further.difference(names)
    return found


def version_of(module: str, label: str, main: Path | None = None) -> str:
    """Add to a label the fingerprints of its `main` file, and of the user's other modules."""
    sources = (source for source in watch(module) if source.package not in OWN_PACKAGES)
    files = {source.file: source.fingerprint for source in sources}
    if main:
        label += f' {files.pop(main, "")}'
    if not files:
        return label
    parts = sorted((file.name, each) for file, each in files.items())
    return f'{label} with {listed(name for name, _ in parts)} {joint_fingerprint(parts)}'


@contextlib.contextmanager
def forgetting_edited() -> Iterator[None]:
    """Forget each edited module, and those that import it. If the block fails, they come back."""
    before, packages = dict(_sources), _edited_packages()
    modules = _forget(packages)
    try:
        yield
    except BaseException:
        _forget(packages)
        sys.modules.update(modules)
        _sources.update(before)
        raise


def is_users_file(file: str) -> bool:
    """Tell whether a file is neither Python's, nor sheepdog's, nor an installed library's."""
    ours = (getattr(sys.modules.get(name), '__path__', ()) for name in OWN_PACKAGES)
    is_ours = any(Path(file).is_relative_to(folder) for folders in ours for folder in folders)
    return Path(file).is_absolute() and not (is_ours or _is_installed(Path(file)))


def _edited_packages() -> set[str]:
    sources = _sources.values()
    edited = {each.package for each in sources if file_fingerprint(each.file) != each.fingerprint}
    while True:
        importing = {each.package for each in sources if edited & {*map(_top, each.imports)}}
        if importing <= edited:
            return edited
        edited |= importing


def _forget(packages: set[str]) -> dict[str, ModuleType]:
    importlib.invalidate_caches()
    for module, file in [key for key, source in _sources.items() if source.package in packages]:
        del _sources[module, file]
        linecache.cache.pop(str(file), None)  # from which the kernels' cache takes its keys
        # Python would trust its bytecode after an edit within a second that keeps the size.
        with contextlib.suppress(OSError):
            Path(cache_from_source(str(file))).unlink()
    names = [name for name in list(sys.modules) if _top(name) in packages] if packages else []
    return {name: sys.modules.pop(name) for name in names}


def _top(module: str) -> str:
    return module.partition('.')[0]


def _editable_spec(name: str) -> ModuleSpec | None:
    """Find a module without importing it, unless it is Python's, the engine's or installed."""
    package, _, last = name.rpartition('.')
    spec = None
    if package:
        if (parent := _editable_spec(package)) and parent.submodule_search_locations:
            # By its last name, since the full one would need its package to have been imported.
            spec = PathFinder.find_spec(last, list(parent.submodule_search_locations))
    elif name not in _NOT_RELOADED:
        with contextlib.suppress(ImportError, ValueError):
            spec = find_spec(name)
    return None if spec and _is_installed(Path(spec.origin or '')) else spec


def _is_installed(file: Path) -> bool:
    in_site = {'site-packages', 'dist-packages'} & set(file.parts)
    return bool(in_site) or file.parts[: len(_STDLIB)] == _STDLIB


def _source_of(name: str, spec: ModuleSpec) -> _Source | None:
    file = Path(spec.origin or '')
    if (name, file) not in _sources and file.is_file():
        package = name if spec.submodule_search_locations else name.rpartition('.')[0]
        imports = tuple(e for e in _imports_of(file, package) if _top(e) not in _NOT_RELOADED)
        _sources[name, file] = _Source(_top(name), file, file_fingerprint(file), imports)
    return _sources.get((name, file))


def _imports_of(file: Path, package: str) -> Iterator[str]:
    # An import that cannot be resolved, or a file that is no source, leads no further.
    with contextlib.suppress(ImportError, OSError, SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Import(aliases):
                    yield from (alias.name for alias in aliases)
                case ast.ImportFrom(module, aliases, level):
                    base = resolve_name('.' * level + (module or ''), package)
                    yield from (base, *(f'{base}.{alias.name}' for alias in aliases))
                case ast.Call(
                    ast.Name('import_module') | ast.Attribute(_, 'import_module'),
                    [ast.Constant(str(name)), *_],
                ):
                    yield resolve_name(name, package)
