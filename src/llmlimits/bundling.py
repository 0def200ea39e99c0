"""Joins a dataset's scorer and the scoring modules that it needs into one script, `score.py`."""

import ast
import inspect
import json
import re
from importlib import import_module
from importlib.util import resolve_name

from llmlimits.protocol import Generator
from llmlimits.scoring.command import run_script
from llmlimits.scoring.sources import Release

_HEADER = '''\
# /// script
# requires-python = ">=3.11"
# dependencies = {needs}
# ///
"""Scores predictions against the {name} {version} rows in this folder.

    python score.py PREDICTIONS... [--json] [--details FILE]

Away from its folder, it fetches the release named on its last line from the Hugging Face Hub.
Generated from the scoring modules of llmlimits. MIT licence.
"""
'''
_FOOTER = """\
if __name__ == "__main__":
    {run}(__file__, {name!r}, {scorer}, {release!r})
"""
_HOME = re.compile(r"Release\(repo='([-\w./]+)', tag='([-\w.]+)', digest=")


def is_script_of(generator: Generator, digest: str, script: str) -> bool:
    """Whether `script` is the one for these rows, in whatever repo."""
    home = _HOME.search(script)
    return bool(home and script == score_script(generator, Release(home[1], home[2], digest)))


def score_script(generator: Generator, release: Release) -> str:
    bundle = _Bundle({"llmlimits", generator.scorer.__module__.partition(".")[0]})
    bundle.add(generator.scorer.__module__)
    bundle.add(run_script.__module__)
    needs = json.dumps(["pyarrow>=16", "huggingface-hub>=2.9", *generator.scorer_needs])
    header = _HEADER.format(name=generator.name, version=generator.version, needs=needs)
    return "\n\n\n".join(
        [
            header + bundle.imports(),
            *bundle.sections.values(),
            _FOOTER.format(
                run=run_script.__name__,
                name=generator.name,
                scorer=generator.scorer.__name__,
                release=release,
            ),
        ]
    )


class _Bundle:
    def __init__(self, own_packages: set[str]) -> None:
        self.sections: dict[str, str] = {}
        self._own_packages = own_packages
        self._plain_imports: set[str] = set()
        self._from_imports: dict[str, set[str]] = {}
        self._homes: dict[str, str] = {}

    def add(self, name: str) -> None:
        """Adds a module's code, after that of the modules it imports."""
        if name in self.sections:
            return
        module = import_module(name)
        lines = inspect.getsource(module).splitlines()
        tree = ast.parse("\n".join(lines))
        code_starts = 0
        for statement in tree.body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                self._add_import(statement, module.__package__)
            elif statement is not tree.body[0] or not ast.get_docstring(tree):
                break
            code_starts = statement.end_lineno or 0
        for defined in _top_level_names(tree):
            if self._homes.setdefault(defined, name) != name:
                raise ValueError(f"{name} and {self._homes[defined]} both define {defined}")
        title = f"# ---- {name}: {ast.get_docstring(tree) or ''}".splitlines()[0]
        self.sections[name] = title + "\n\n" + "\n".join(lines[code_starts:]).strip()

    def imports(self) -> str:
        named = (
            f"from {source} import {', '.join(sorted(names))}"
            for source, names in sorted(self._from_imports.items())
        )
        return "\n" + "\n".join([*sorted(self._plain_imports), *named])

    def _add_import(self, statement: ast.Import | ast.ImportFrom, package: str | None) -> None:
        if isinstance(statement, ast.Import):
            self._plain_imports.add(ast.unparse(statement))
            return
        source = resolve_name("." * statement.level + (statement.module or ""), package)
        if source.partition(".")[0] in self._own_packages:
            self.add(source)
        else:
            self._from_imports.setdefault(source, set()).update(map(ast.unparse, statement.names))


def _top_level_names(tree: ast.Module) -> list[str]:
    names = []
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.append(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            names += [
                n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)
            ]
    return names
