"""The template's first job. It imports the usual modules, and runs until V8 has optimised Python."""

import asyncio
import collections
import csv
import dataclasses
import datetime
import decimal
import hashlib
import importlib
import io
import json
import math
import random
import re
import sqlite3
import statistics
import traceback

IMPORTED = """
    _strptime argparse array base64 bisect calendar copy difflib encodings.ascii encodings.cp1252
    encodings.idna encodings.latin_1 encodings.utf_16_le encodings.utf_8_sig fractions functools glob gzip
    heapq hmac html itertools operator pathlib pprint secrets shutil string struct textwrap typing
    unicodedata urllib.request uuid zipfile
"""
for name in IMPORTED.split():
    importlib.import_module(name)


@dataclasses.dataclass
class Sale:
    region: str
    amount: float
    day: datetime.date


def compute(count: int) -> float:
    total, squares = 0.0, {}
    for number in range(count):
        total += math.sqrt(number * number % 7 + (number >> 1)) / (number // 3 + 1)
        squares[number & 255] = [number, (number, str(number))]
    return total


def analyse() -> None:
    first = datetime.datetime.strptime("2024-01-01", "%Y-%m-%d").date()
    sales = [Sale(random.choice("NSÉW"), n * 1.25, first + datetime.timedelta(n)) for n in range(100)]
    table = io.StringIO()
    csv.writer(table).writerows((sale.region, f"{sale.amount:.2f}", sale.day) for sale in sales)
    rows = list(csv.reader(table.getvalue().splitlines()))
    collections.Counter(re.findall(r"\w+", table.getvalue().lower())).most_common(3)
    statistics.mean(sale.amount for sale in sorted(sales, key=lambda sale: sale.region))
    sum(decimal.Decimal(row[1]) for row in rows)
    hashlib.sha256(json.dumps(json.loads(json.dumps(rows)), indent=2).encode()).hexdigest()
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE sales (region, amount, day)")
    database.executemany("INSERT INTO sales VALUES (?, ?, ?)", rows)
    database.execute("SELECT region, sum(amount) FROM sales GROUP BY 1 ORDER BY 2").fetchall()
    database.close()


async def wait() -> None:
    await asyncio.gather(asyncio.sleep(0), asyncio.sleep(0.001))


for _ in range(20):
    compute(5000)
for _ in range(3):
    analyse()
asyncio.run(wait())
try:
    compute(int(""))
except ValueError:
    traceback.format_exc()
