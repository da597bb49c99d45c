"""The builtins and matchers that are known to run no project code."""

from __future__ import annotations

from spirolo.model.patterns import lazy_regex


def _names(text: str, prefix: str = "") -> frozenset[str]:
    return frozenset(prefix + name for name in text.split())


# By origin.
PASS_ON = _names("asyncio.run |Promise.resolve |Promise.all |Object.freeze")
MEASURES = _names("len isinstance callable bool", "builtins.") | _names("|Array.isArray")
OBSERVERS = _names("str list set sorted type", "builtins.") | _names(
    "Object.keys Object.values", "|"
)
NAMESPACES = _names("types.SimpleNamespace argparse.Namespace builtins.dict")
COMPUTERS = _names(
    "builtins.object builtins.range builtins.int builtins.float builtins.min builtins.max "
    "json.dumps time.time uuid.uuid4 pathlib.Path decimal.Decimal datetime.datetime "
    "datetime.datetime.now datetime.datetime.utcnow datetime.timedelta datetime.date "
    "|Date |Date.now |JSON.stringify |Buffer.from |Uint8Array |Map |Set |String |Number"
)
LOGGERS = _names("builtins.print |console.log |console.info |console.debug")
ERRORS = lazy_regex(r"(builtins\.|\|)\w*(Error|Exception)")
CONSTANTS = lazy_regex(
    r"builtins\.\w+|(unittest\.)?mock\.ANY|datetime\.(UTC|timezone\.utc)"
    r"|\|(Object|Array|String|Number|Boolean|Function|Date|Promise|NaN|Infinity|\w*Error)"
)
RUNNERS = lazy_regex(r"(vitest|@jest/globals|vite-plus/test)?\|(vi|jest|vitest)")
CHECKERS = lazy_regex(
    r"(|vitest|vite-plus/test|@jest/globals|@playwright/test|bun:test|expect|chai"
    r"|(node:)?assert(/strict)?)\|.*"
)

# By name.
HOUSEKEEPING = _names("clearAllMocks useFakeTimers useRealTimers")
ASYMMETRIC = _names("any anything objectContaining arrayContaining stringContaining stringMatching")
OBSERVING_METHODS = _names(
    "keys values startswith endswith lower includes startsWith endsWith toLowerCase hasOwnProperty"
)
COMPUTING_METHODS = _names(
    "upper strip split join replace format encode isoformat trim toUpperCase toString slice "
    "toISOString getTime repeat"
)

EQUALITIES = _names(
    "toBe toEqual toStrictEqual equal equals eq eql strictEqual deepEqual deepStrictEqual "
    "assertEqual assertEquals assertIs assertDictEqual assertListEqual"
)
SHAPE_MATCHERS = _names(
    "toBeDefined toBeTruthy toBeNull toBeUndefined toHaveLength toHaveProperty toBeTypeOf ok exist "
    "lengthOf length assertIsNotNone assertIsInstance"
)
"""With one argument at most, these do not look at the values inside their subject."""
VALUE_MATCHERS = (
    EQUALITIES
    | SHAPE_MATCHERS
    | _names(
        "toBeFalsy toBeInstanceOf toContain toContainEqual toMatch toMatchObject toBeCloseTo "
        "toBeGreaterThan toBeGreaterThanOrEqual toBeLessThan toBeLessThanOrEqual true false null "
        "undefined a an include contain property match above below empty notEqual notStrictEqual "
        "isTrue isFalse assert assertTrue assertFalse assertIsNone assertIn assertNotIn "
        "assertNotEqual assertGreater assertGreaterEqual assertLess assertLessEqual"
    )
)
THROW_MATCHERS = _names("toThrow toThrowError throw raises assertRaises assertRaisesRegex")
CALL_MATCHERS = lazy_regex(
    r"to(HaveBeen|Be)(Last|Nth)?Called\w*|called(Once|Twice)?(With(Exactly)?)?"
    r"|assert_(not_|any_)?(call|await)\w*"
)
CALL_COUNTS = _names("call_count await_count callCount")
CALL_RECORDS = _names(
    "called calledOnce calledTwice notCalled call_args call_args_list await_args mock"
)

# For the screen: the words before a bracket that call no project code.
CHECK_NAMES = (
    VALUE_MATCHERS
    | THROW_MATCHERS
    | ASYMMETRIC
    | _names("expect async function if for in and or not len isinstance")
    | _names("fn Mock MagicMock AsyncMock")
)
BUILTIN_NAMES = frozenset(
    name.replace("|", ".").rpartition(".")[2]
    for names in (
        PASS_ON, MEASURES, OBSERVERS, NAMESPACES, COMPUTERS, LOGGERS, HOUSEKEEPING,
        OBSERVING_METHODS, COMPUTING_METHODS, _names("forEach Error getenv setenv stubEnv"),
    )
    for name in names
)  # fmt: skip
