"""The built-in clients, and the words by which a test says that it is about one."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

Layer = Literal["database", "cache", "HTTP"]

# In Python, the module itself or a name that opens every connection.
_PYTHON: dict[Layer, str] = {
    "database": r"(sqlite3|aiosqlite|psycopg2?|asyncpg|pymysql|MySQLdb|aiomysql|mysql\.connector"
    r"|pyodbc|oracledb|duckdb)(\.(connect|create_pool|(Async)?Connection\.connect))?"
    r"|(psycopg_pool|psycopg2\.pool)\.\w*ConnectionPool|pymongo(\.(Async)?MongoClient)?"
    r"|motor\.motor_asyncio\.AsyncIOMotorClient|prisma\.Prisma"
    r"|(sqlalchemy(\.engine|\.future|\.ext\.asyncio)?|sqlmodel)\.create_(async_)?engine",
    "cache": r"redis(\.asyncio)?(\.((Strict)?Redis(\.from_url)?|from_url))?",
    "HTTP": r"(requests|httpx)(\.(get|post|put|patch|delete|request|Session|(Async)?Client))?"
    r"|aiohttp(\.ClientSession)?|urllib\.request\.urlopen",
}
_JAVASCRIPT: dict[Layer, str] = {
    "database": r"pg|pg-promise|postgres|mysql2?(/promise)?|mssql|oracledb|(better-)?sqlite3"
    r"|node:sqlite|mongodb|mongoose|knex|sequelize|typeorm|@prisma/client"
    r"|@(neondatabase/serverless|vercel/postgres|libsql/client)"
    r"|[.@~#].*/prisma([-.]?[cC]lient)?(\.[jt]s)?",
    "cache": r"(io)?redis",
    "HTTP": r"axios|got|ky|superagent|undici|(node|cross)-fetch",
}
_CLAIMS: dict[Layer, str] = {
    "database": r"db|databases?|\w*sql\w*|postgres|pg|mongo\w*|prisma|orm|persist\w*|migrations?",
    "cache": r"redis",
    "HTTP": r"(real|live|actual|running) (\w+ )?(api|server|service|http|network|endpoint)s?"
    r"|over (the )?(http|network|wire)|(http|api|rest) client",
}


@lru_cache(maxsize=4096)
def layer_of(target: str, *, is_python: bool) -> Layer | None:
    clients = _PYTHON if is_python else _JAVASCRIPT
    return next((layer for layer, names in clients.items() if re.fullmatch(names, target)), None)


def claimed_layers(words: str) -> set[Layer]:
    return {layer for layer, claim in _CLAIMS.items() if re.search(rf"\b({claim})\b", words)}
