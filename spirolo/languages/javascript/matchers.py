"""What each matcher and assertion function asks of its subject."""

from spirolo.model.checks import Claim

JEST: dict[str, Claim] = {
    "toBeTruthy": "truthy",
    "toBeFalsy": "falsy",
    "toBeDefined": "defined",
    "toBe": "is",
    **dict.fromkeys(("toEqual", "toStrictEqual", "toMatchObject"), "=="),
    "toBeGreaterThanOrEqual": ">=",
    "toBeLessThanOrEqual": "<=",
    "toBeGreaterThan": ">",
    "toBeLessThan": "<",
    "toBeInstanceOf": "instance",
    **dict.fromkeys(("toThrow", "toThrowError", "toThrowErrorMatchingSnapshot"), "raises"),
    "toThrowErrorMatchingInlineSnapshot": "raises",
}
CHAI: dict[str, Claim] = {
    "ok": "truthy",
    "exist": "exists",
    **dict.fromkeys(("equal", "equals", "eq"), "is"),
    **dict.fromkeys(("eql", "eqls"), "=="),
    **dict.fromkeys(("least", "gte", "greaterThanOrEqual"), ">="),
    **dict.fromkeys(("above", "gt", "greaterThan"), ">"),
    **dict.fromkeys(("instanceof", "instanceOf"), "instance"),
    **dict.fromkeys(("throw", "throws", "Throw"), "raises"),
}
NEGATED: dict[str, Claim] = {
    "toBeTruthy": "falsy",
    "toBeFalsy": "truthy",
    "ok": "falsy",
    **dict.fromkeys(("toBeUndefined", "undefined"), "defined"),
    **dict.fromkeys(("toBeNull", "null"), "not-null"),
    **dict.fromkeys(("toBe", "equal", "equals", "eq"), "is not"),
    **dict.fromkeys(("toEqual", "toStrictEqual", "eql"), "!="),
    **dict.fromkeys(("toThrow", "toThrowError", "throw"), "not-raises"),
}
ASSERT: dict[str, Claim] = {
    **dict.fromkeys(("", "ok", "isOk"), "truthy"),
    **dict.fromkeys(("notOk", "isNotOk"), "falsy"),
    **dict.fromkeys(("equal", "strictEqual"), "is"),
    **dict.fromkeys(("deepEqual", "deepStrictEqual"), "=="),
    "notStrictEqual": "is not",
    "isDefined": "defined",
    "isNotNull": "not-null",
    "exists": "exists",
    "instanceOf": "instance",
    **dict.fromkeys(("throws", "throw", "rejects", "isRejected"), "raises"),
    "doesNotThrow": "not-raises",
    "fail": "fail",
}
ASYNC_ASSERT = frozenset({"rejects", "doesNotReject", "isRejected", "isFulfilled", "becomes"})

CHAI_WORDS = frozenset(
    {
        "to", "be", "been", "is", "that", "which", "and", "has", "have", "with", "at", "of", "same",
        "but", "does", "still", "also", "not", "deep", "nested", "own", "ordered", "any", "all",
        "itself", "always", "eventually",
    }
)  # fmt: skip
CHAI_METHODS = frozenset(
    {
        "a", "an", "include", "includes", "contain", "contains", "equal", "equals", "eq", "eql",
        "eqls", "above", "gt", "greaterThan", "least", "gte", "below", "lt", "lessThan", "most",
        "lte", "within", "instanceof", "instanceOf", "property", "ownProperty", "length",
        "lengthOf", "match", "matches", "string", "keys", "key", "throw", "throws", "Throw",
        "respondTo", "satisfy", "closeTo", "approximately", "members", "oneOf", "rejectedWith",
        "calledWith", "calledOnceWith", "calledWithExactly", "calledOnceWithExactly",
        "calledWithMatch", "calledBefore", "calledAfter", "calledOn", "callCount", "returned",
    }
)  # fmt: skip
CHAI_PROMISES = frozenset({"eventually", "rejected", "rejectedWith", "fulfilled", "become"})
PLAYWRIGHT_WAITS = frozenset(
    {
        "toBeAttached", "toBeChecked", "toBeDisabled", "toBeEditable", "toBeEmpty", "toBeEnabled",
        "toBeFocused", "toBeHidden", "toBeInViewport", "toBeVisible", "toBeOK", "toContainClass",
        "toContainText", "toHaveAccessibleDescription", "toHaveAccessibleErrorMessage",
        "toHaveAccessibleName", "toHaveAttribute", "toHaveClass", "toHaveCount", "toHaveCSS",
        "toHaveId", "toHaveJSProperty", "toHaveRole", "toHaveScreenshot", "toHaveText",
        "toHaveTitle", "toHaveURL", "toHaveValue", "toHaveValues", "toMatchAriaSnapshot", "toPass",
    }
)  # fmt: skip
