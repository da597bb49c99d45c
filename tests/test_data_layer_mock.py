import cProfile
import pstats

from spirolo.calibration.cases import MemorySource
from spirolo.engine.analyze import analyze

HEAD = "from unittest.mock import patch\nimport pytest\nfrom shop import stock_of\n"
MARKED_TEST = """
@pytest.mark.integration
@patch("psycopg.connect")
def test_database_{0}(connect):
    assert stock_of({0}) == 4
"""


def calls_to_judge(tests):
    code = HEAD + "".join(map(MARKED_TEST.format, range(tests)))
    with cProfile.Profile() as profile:
        analysis = analyze(MemorySource({"test_shop.py": code.encode()}), jobs=1)
    assert sum(finding.rule == "data-layer-mock" for finding in analysis.findings) == tests
    counts = pstats.Stats(profile).stats
    return sum(row[1] for (path, _, _), row in counts.items() if "data_layer_mock" in path)


def test_the_work_grows_in_step_with_the_marks_of_a_file():
    assert calls_to_judge(200) < 6 * calls_to_judge(50)
