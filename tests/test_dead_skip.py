"""What the cases of dead-skip cannot show: how its work grows with a file."""

import sys
from collections import Counter

import pytest

from spirolo.engine.scan import parse
from spirolo.model.records import ScanOptions
from spirolo.rules.merge_gate import dead_skip

BODY = "() => { expect(run()).toBe(1); }"
METHOD = "    def test_a(self):\n        assert run()\n"


def calls_made(path, declaration, count):
    head = "import pytest\n" if path.endswith(".py") else ""
    text = head + "".join(declaration.replace("NUMBER", str(n)) for n in range(count))
    file = parse(path, text.encode(), ScanOptions(is_test_file=True, test_functions=("test",)))
    events = Counter()
    sys.setprofile(lambda frame, event, arg: events.update([event]))
    try:
        found = list(dead_skip.check(file))
    finally:
        sys.setprofile(None)
    assert len(found) == count
    return events["call"]


@pytest.mark.parametrize(
    ("path", "declaration"),
    [
        ("a.test.js", f"it.skip('aNUMBER', {BODY});\n"),
        ("a.test.js", f"it.only('aNUMBER', {BODY});\n"),
        ("a.test.js", f"describe.skip('aNUMBER', () => {{ it('b', {BODY}); }});\n"),
        ("test_a.py", "@pytest.mark.xfail\ndef test_aNUMBER():\n    assert run()\n"),
        ("test_a.py", f"@pytest.mark.skip\nclass TestANUMBER:\n{METHOD}"),
    ],
)
def test_work_grows_in_line_with_the_number_of_skips(path, declaration):
    calls_made(path, declaration, 1)  # Patterns are compiled on first use.
    assert calls_made(path, declaration, 200) < 4.2 * calls_made(path, declaration, 50)
