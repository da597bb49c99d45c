"""Adds a saga, and a test that steps through it, to a real test file.

Few projects have sagas, so each plant brings its own, in one of the styles that such tests take.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.calibration.defects.planting import Injectors
from spirolo.calibration.editing.document import Document, Edit, Piece

_SAGA = """
function* refreshBasket(basketApi) {
  try {
    const lines = yield call(basketApi.load);
    yield put({ type: "basket/loaded", lines });
  } catch (error) {
    yield put({ type: "basket/failed" });
  }
}
const basketApi = { load: async () => [] };
"""
_PARTS = {
    "START": "const saga = refreshBasket(basketApi);",
    "LOAD": "call(basketApi.load)",
    "LOADED": 'put({ type: "basket/loaded", lines: [] })',
    "FAILED": 'put({ type: "basket/failed" })',
}
_WALKS = (
    """START
  expect(saga.next().value).toEqual(LOAD);
  expect(saga.next([]).value).toEqual(LOADED);
  expect(saga.next().done).toBe(true);""",
    """START
  let step = saga.next();
  expect(step.value).toEqual(LOAD);
  step = saga.next([]);
  expect(step.value).toEqual(LOADED);""",
    """START
  expect(saga.next()).toEqual({ value: LOAD, done: false });
  expect(saga.next([])).toEqual({ value: LOADED, done: false });
  expect(saga.next()).toEqual({ value: undefined, done: true });""",
    """START
  const { value: loading } = saga.next();
  const { value: failing } = saga.throw(new Error("offline"));
  expect(loading).toStrictEqual(LOAD);
  expect(failing).toStrictEqual(FAILED);""",
    """START
  const first = saga.next().value;
  const second = saga.next([]).value;
  const announced = LOADED;
  expect(first).toEqual(LOAD);
  expect(second).toEqual(announced);""",
    """const saga = cloneableGenerator(refreshBasket)(basketApi);
  expect(saga.next().value).toEqual(LOAD);
  const branch = saga.clone();
  expect(branch.throw(new Error("offline")).value).toEqual(FAILED);
  expect(saga.next([]).value).toEqual(LOADED);""",
    """testSaga(refreshBasket, basketApi).next().LOAD.next([]).LOADED.next().isDone();""",
)
_MODULES = {
    "call, put": "redux-saga/effects",
    "cloneableGenerator": "@redux-saga/testing-utils",
    "testSaga": "redux-saga-test-plan",
}


def _restated_effects(document: Document, test: Piece) -> Iterator[Edit]:
    declarer = re.match(r"(it|test)\(", document.source(test))
    is_free = not re.search(r"(?<!\.)\b(call|put)\b", document.text)
    if not declarer or not is_free or ".toEqual(" not in document.text:
        return
    top = next(piece for piece in test.outward() if piece.parent is document.root)
    is_a_module = re.search(r"^import ", document.text, re.MULTILINE)
    form = 'import {{ {} }} from "{}";\n' if is_a_module else 'const {{ {} }} = require("{}");\n'
    for walk in _WALKS:
        code = re.sub(r"\b[A-Z]{4,}\b", lambda part: _PARTS[part[0]], walk)
        imports = "".join(
            form.format(names, module)
            for names, module in _MODULES.items()
            if names.partition(",")[0] in code
        )
        added = f'{imports}{_SAGA}\n{declarer[0]}"refreshes the basket", () => {{\n  {code}\n}});\n'
        yield top.prefixed(added)


INJECTORS: Injectors = {"javascript": {"restated-effects": _restated_effects}}
