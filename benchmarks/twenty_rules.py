"""spirolo with its rules repeated up to twenty, to show how much room later rules have."""

from itertools import cycle

from spirolo.cli.main import main
from spirolo.rules.catalog import RULES

# At import, so that workers which are spawned get the copies too.
for number, rule in zip(range(len(RULES), 20), cycle(list(RULES.values())), strict=False):
    RULES[f"copy-{number}"] = rule._replace(id=f"copy-{number}")

if __name__ == "__main__":
    main()
