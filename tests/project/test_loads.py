import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from in_memory import source

from spirolo.project.javascript_loads import JavaScriptLoads, Module
from spirolo.project.javascript_specifiers import specifiers_in
from spirolo.project.project import Project
from spirolo.project.python_loads import PythonLoads, imports_in

QUICK = settings(max_examples=60)
NAMES = st.from_regex(r"m[a-z]{1,6}", fullmatch=True)


def project_of(files):
    return Project(source(files))


@pytest.mark.parametrize(
    ("code", "loaded"),
    [
        ("import a, {\n  b,\n} from './x'", ["./x"]),
        ("import './x';export * from \"./y\"", ["./y", "./x"]),
        ("const x = await import(\n  /* lazy */ `./x`\n)", ["./x"]),
        ("setUp();import './x'", ["./x"]),
        ("addBlock(require('./x'))", ["./x"]),
        ("import type {\n  A,\n} from './x'\nimport { type B } from './y'", ["./y"]),
        ("// import a from './x'\n * require('./y')", []),
        ("vi.mock(import('./x'))", []),
        ("const text = `taken from 'here'`", []),
    ],
)
def test_specifiers(code, loaded):
    assert specifiers_in(code) == (loaded, [], False)


@pytest.mark.parametrize(
    "code", ["require(name)", "import(`./${a}`)", "require('./' + a)", "import.meta.glob('./*')"]
)
def test_computed_import_is_noticed(code):
    assert specifiers_in(code) == ([], [], True)


@QUICK
@given(
    st.lists(NAMES, unique=True),
    st.sampled_from(["import a from %r", "export { a } from %r;", "f(require(%r))", "import(%r)"]),
)
def test_every_written_specifier_is_found(names, form):
    assert specifiers_in("\n".join(form % name for name in names)).loaded == names


@pytest.mark.parametrize(
    ("specifier", "module"),
    [
        ("./a.js", Module("file", "src/a.ts")),
        ("./data", Module("file", "src/data.json")),
        ("./gone.js", Module("missing", "src/gone")),
        ("../../outside", Module("unknown", "../outside")),
        ("node:fs/promises", Module("package", "fs")),
        ("@scope/kit/part", Module("package", "@scope/kit")),
        ("~/a", Module("unknown", "~/a")),
        ("./logo.svg", Module("asset", "./logo.svg")),
    ],
)
def test_where_a_specifier_leads(specifier, module):
    manifest = '{"dependencies": {"@scope/kit": "1"}}'
    project = project_of({"package.json": manifest, "src/a.ts": "", "src/data.json": ""})
    loads = JavaScriptLoads(project.files, project.javascript_imports)
    assert loads.module(specifier, "src/a.test.ts") == module


@QUICK
@given(st.lists(st.tuples(NAMES, NAMES, st.booleans())))
def test_every_python_import_is_found_on_its_line(rows):
    text = "".join(f"{'' if top else '  '}from {a} import (\n {b},  # x\n)\n" for a, b, top in rows)
    found = [(item.dotted, item.line, item.is_eager) for item in imports_in(text)]
    assert found == [(f"{a}.{b}", 3 * at + 1, top) for at, (a, b, top) in enumerate(rows)]


def test_eager_closure_leaves_out_imports_in_functions():
    test = "from shop.cart import add\ndef f():\n    import late\n"
    project = project_of({"t.py": test, "shop/__init__.py": "", "shop/cart.py": "", "late.py": ""})
    loads = PythonLoads(project.files, project.python_imports)
    eager = set(loads.closure(["t.py"], eager=True))
    assert eager == {"t.py", "shop/cart.py", "shop/__init__.py"}
    assert set(loads.closure(["t.py"], eager=False)) == eager | {"late.py"}
