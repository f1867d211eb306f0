import json
import random
from pathlib import Path

import dagster as dg

STATIONS = ["Harbour", "Old Town", "University", "West Park"]


class Operator(dg.ConfigurableResource):
    """The bike operator's feed. It makes its data up, so the example needs no network."""

    trips_per_day: int = 200

    def trips(self, day: str) -> list[dict]:
        dice = random.Random(day)
        return [
            {"station": dice.choice(STATIONS), "minutes": dice.randint(3, 55)}
            for _ in range(self.trips_per_day)
        ]

    def docks(self) -> dict[str, int]:
        return {station: 10 + 2 * len(station) for station in STATIONS}


class Outbox(dg.ConfigurableResource):
    """A folder that the depot and the city's dashboard read from."""

    folder: str = "outbox"

    def publish(self, name: str, value: object) -> None:
        path = Path(self.folder, f"{name}.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(value, indent=2))
