"""A model's script calls a Python function for two cities at once."""

from sandboxd import Sandbox

SCRIPT = """
console.log(`asking about ${data.length} cities`);
const degrees = await Promise.all(data.map((city) => tools.temperature(city)));
const highest = Math.max(...degrees);
return `${data[degrees.indexOf(highest)]} is the warmest, at ${highest} degrees`;
"""


def temperature(city: str) -> int:
    return {"Oslo": 4, "Cairo": 31}[city]


with Sandbox(private=True) as sandbox:
    answer = sandbox.run(
        SCRIPT,
        ["Oslo", "Cairo"],
        tools={"temperature": temperature},
        on_event=lambda event: print(event.message),
    )
    print(answer)
