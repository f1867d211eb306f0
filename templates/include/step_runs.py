"""One run of a step: takes what its function returns or yields, stores it, and reports it to Airflow."""

import asyncio
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from airflow.sdk import AssetAlias

from include import current, storage
from include.assets import asset_for
from include.current import Check, Out, Step, log
from include.exceptions import AirflowFailException, AirflowSkipException
from include.keys import AssetKey
from include.results import (
    NO_VALUE,
    CheckResult,
    Event,
    Expectation,
    MappedResult,
    Observation,
    Result,
    Severity,
    as_json,
)
from include.runs import record_key
from include.type_checks import check_output, check_returned


class StepRun:
    def __init__(self, this: Step) -> None:
        self.step = this
        self.produced: dict[str, dict[str | None, None]] = {}
        self.failure: str | None = None
        self.checked: dict[Check, CheckResult] = {}

    def perform(
        self, body: Callable[[], Any], requires: Sequence[str]
    ) -> dict[str, Any]:
        wanted = current.selected_outputs()
        checks = [
            check for check in self.step.checks if current.is_selected(check.asset)
        ]
        if wanted or checks:
            if self.step.partitions is not None:
                _check_key(self.step.partitions)
            for key in requires:
                current.resource(key)
            for item in self.items(body()):
                self.take(item)
            for item in self.step.events:
                self.take(item)
            self.verify(wanted, checks)
        else:
            log.info("%s is not in this run's asset_selection", self.step.name)
        self.announce()
        if (
            wanted
            and not self.produced
            and all(out.asset for out in wanted)
            and not self.checked
        ):
            raise AirflowSkipException(f"{self.step.name} produced nothing")
        return self.report(wanted)

    def items(self, returned: Any) -> Iterator[Any]:
        if inspect.iscoroutine(returned):
            returned = asyncio.run(returned)
        if inspect.isasyncgen(returned):
            return _synchronous(returned)
        return returned if inspect.isgenerator(returned) else self.unpack(returned)

    def unpack(self, returned: Any) -> Iterator[Any]:
        """A returned value is the only output; a returned tuple has one item for each output, in order."""
        outs = self.step.outputs
        parts = returned if isinstance(returned, tuple) else (returned,)
        if parts and all(map(_names_itself, parts)):
            yield from parts
            return
        if len(outs) == 1 and not any(isinstance(part, CheckResult) for part in parts):
            parts = (returned,)
        elif returned is None and not any(out.stored for out in outs):
            parts = (None,) * len(outs)
        yield from (part for part in parts if isinstance(part, CheckResult))
        values = [part for part in parts if not isinstance(part, CheckResult)]
        if len(values) != len(outs):
            raise ValueError(
                f"{self.step.name} has {len(outs)} outputs, but returned {len(values)}"
            )
        for out, value in zip(outs, values, strict=True):
            check_returned(value, out, self.step.name)
            for item in value if out.dynamic else [value]:
                item = item if isinstance(item, Result | MappedResult) else Result(item)
                item.output_name = item.output_name or out.name
                yield item

    def take(self, item: Any) -> None:
        if isinstance(item, CheckResult):
            self.take_check(item)
        elif isinstance(item, Expectation | Observation):
            log.info("%s", item)
        elif isinstance(item, Event):
            self.take_event(item)
        elif isinstance(item, MappedResult):
            self.store(self.step.output(item.output_name), item, item.mapping_key)
        elif isinstance(item, Result):
            out = self.step.output(
                None if item.asset_key else item.output_name, item.asset_key
            )
            self.store(out, item, None)
            for result in item.check_results or ():
                self.take_check(result)
        else:
            raise TypeError(
                f"{self.step.name} yielded a {type(item).__name__}, which is not a result"
            )

    def store(
        self, out: Out, result: Result | MappedResult, mapping_key: str | None
    ) -> None:
        keys = self.produced.setdefault(out.name, {})
        if mapping_key in keys:
            raise ValueError(
                f"{self.step.name} produced {mapping_key or out.name} twice"
            )
        check_output(result, out, self.step.name)
        keys[mapping_key] = None
        metadata = self.step.metadata.setdefault(out.name, {})
        metadata.update(result.metadata or {})
        if version := getattr(result, "data_version", None):
            metadata["data_version"] = version.value
        if out.stored and result.value is not NO_VALUE:
            storage.save(out, result.value, metadata, mapping_key)

    def take_event(self, event: Event) -> None:
        context = self.step.context
        aliases = [
            each for each in context["ti"].task.outlets if isinstance(each, AssetAlias)
        ]
        if not aliases:
            raise NotImplementedError(
                f"Add an AssetAlias to this task's outlets, so that it can report {event}"
            )
        extra = as_json(
            {
                **(event.metadata or {}),
                **({"partition_key": event.partition} if event.partition else {}),
            }
        )
        asset = asset_for(*AssetKey.from_coercible(event.asset_key).path)
        context["outlet_events"][aliases[0]].add(asset, extra)

    def take_check(self, result: CheckResult) -> None:
        key = (
            result.asset_key
            and AssetKey.from_coercible(result.asset_key).to_user_string()
        )
        matches = [
            check
            for check in self.step.checks
            if result.check_name in (None, check.name)
            and key in (None, check.asset.name)
        ]
        if len(matches) > 1:
            raise ValueError(
                f"{self.step.name} has several checks: the result must say which it is for"
            )
        # A check that the run did not select has no match, and is only logged.
        self.checked.update(dict.fromkeys(matches, result))
        (log.info if result.passed else log.warning)(
            "Check %s: %s", "passed" if result.passed else "FAILED", result
        )

    def verify(self, wanted: Sequence[Out], checks: Sequence[Check]) -> None:
        for out in wanted:
            if out.name in self.produced or not out.required:
                continue
            if out.stored and not out.dynamic:
                raise ValueError(f"{self.step.name} did not produce {out.name}")
            self.produced[out.name] = {} if out.dynamic else {None: None}
        for check, result in self.checked.items():
            if (
                check.blocking
                and not result.passed
                and result.severity is Severity.ERROR
            ):
                self.failure = (
                    f"The blocking check {check.name} of {check.asset.name} failed"
                )
        if self.failure:
            self.step.error = AirflowFailException(self.failure)
            if not self.step.gated:
                raise self.step.error
            self.step.failed_check = True
        missing = [check.name for check in checks if check not in self.checked]
        if missing and all(out.required for out in wanted):
            raise ValueError(
                f"{self.step.name} gave no result for the check {missing[0]}"
            )

    def announce(self) -> None:
        """Airflow updates every outlet of a task that succeeds, so those that were not produced are taken off."""
        own = self.step.context["ti"].task
        outlets = {getattr(outlet, "uri", None) for outlet in own.outlets}
        withheld = set()
        for out in self.step.outputs:
            extra = as_json(self.step.metadata.get(out.name, {}))
            if extra:
                log.info("Metadata of %s: %s", out.name, extra)
            if out.asset is None or out.asset.uri not in outlets:
                continue
            if out.name not in self.produced or not current.is_selected(out.asset):
                withheld.add(out.asset.uri)
                continue
            checks = {
                check.name: bool(each.passed)
                for check, each in self.checked.items()
                if check.asset == out.asset
            }
            self.step.context["outlet_events"][out.asset].extra.update(
                extra, **({"checks": checks} if checks else {})
            )
            if out.partitioned and self.step.partitions is not None:
                record_key(out.asset)
        own.outlets = [
            each for each in own.outlets if getattr(each, "uri", None) not in withheld
        ]

    def report(self, wanted: Sequence[Out]) -> dict[str, Any]:
        """For later tasks. An asset that the run did not select holds nobody back."""
        outputs = {
            out.name: {
                "asset": out.asset and out.asset.name,
                "keys": list(self.produced.get(out.name, [None])),
            }
            for out in self.step.outputs
            if out.name in self.produced or out not in wanted
        }
        return {"step": current.step_key(), "outputs": outputs, "failure": self.failure}


def _check_key(partitions: Any) -> None:
    """Fails before any work is done. A backfill makes keys for any dates, also those that are no partitions."""
    key = current.partition_key()
    if hasattr(partitions, "cron") and not partitions.has_partition_key(key):
        raise AirflowFailException(f"{key!r} is not one of this task's partitions")


def _names_itself(part: Any) -> bool:
    return isinstance(part, CheckResult) or (
        isinstance(part, Result) and part.asset_key is not None
    )


def _synchronous(generator: Any) -> Iterator[Any]:
    loop = asyncio.new_event_loop()
    try:
        while (item := loop.run_until_complete(anext(generator, None))) is not None:
            yield item
    finally:
        loop.close()
