"""Terraform's state file, format 4, both ways. What only tfnb needs goes in fields that Terraform ignores."""

from __future__ import annotations

import json
import os
import re
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from tfnb import limits
from tfnb.addresses import Address, Key, natural_order, parse_address
from tfnb.errors import Error, error
from tfnb.lang.plain import type_from_json, type_to_json
from tfnb.lang.schema import OPEN, Schema
from tfnb.lang.types import DYNAMIC
from tfnb.lang.values import ObjectValue, Value, has_sensitive, mark, type_of
from tfnb.providers import Catalog
from tfnb.providers.encoding import exact_number, from_json, marks_to_json, to_json, with_marks
from tfnb.providers.generate import fingerprint
from tfnb.providers.objects import retyped
from tfnb.providers.unlisted import Unlisted
from tfnb.state import EPOCH, Snapshot, StoredObject, object_name

_FORMAT = 4
_RELEASE = "1.15.5"
_OWN = "tfnb"
# The fields of an instance that a StoredObject holds for itself. The rest are written back as they were read.
_HELD = frozenset({"index_key", "status", "deposed", "dependencies", "depends_on", "create_before_destroy"})
_OLD_PROVIDER = re.compile(r"((?:module\.[^.]+\.)*)provider\.([\w-]+)(\.[\w-]+)?")

Json = dict[str, Any]
T = TypeVar("T")


def snapshot_to_json(snapshot: Snapshot, catalog: Catalog | None = None) -> Json:
    """A catalog with `schemas` gives the schema versions of the types that tfnb has no model of."""
    catalog = catalog or Catalog()
    resources = {address: _resource(address, provider) for address, provider in snapshot.empty_blocks.items()}
    for item in sorted(snapshot.objects.values(), key=_instance_order):
        block = item.address._replace(key=None)
        if block not in resources:
            resources[block] = _resource(block, item.provider)
        resources[block]["instances"].append(_instance(item, _schema(block, catalog)))
    return {
        "version": _FORMAT,
        "terraform_version": _RELEASE,
        "serial": snapshot.serial,
        "lineage": snapshot.lineage,
        "outputs": {name: _output(snapshot.outputs[name]) for name in sorted(snapshot.outputs)},
        "resources": [resources[block] for block in sorted(resources, key=_block_order)],
        "check_results": None,
        _OWN: {"clock": snapshot.clock},
    }


def _instance_order(item: StoredObject) -> tuple[int, str, str]:
    key = item.address.key
    return (key, "", item.deposed or "") if isinstance(key, int) else (-1, key or "", item.deposed or "")


def _block_order(block: Address) -> tuple[str, str, str, str]:
    return natural_order(str(Address(block.module))), block.mode, block.type, block.name


def _schema(block: Address, catalog: Catalog) -> Schema:
    try:
        return (catalog.resource(block.type) if block.mode == "managed" else catalog.data(block.type)).schema
    except Error:  # a type from another release of its provider
        return OPEN


def _resource(block: Address, provider: str) -> Json:
    module = {"module": str(Address(block.module))} if block.module else {}
    return module | {"mode": block.mode, "type": block.type, "name": block.name, "provider": provider, "instances": []}


def _instance(item: StoredObject, schema: Schema) -> Json:
    entry: Json = {} if item.address.key is None else {"index_key": item.address.key}
    if item.tainted:
        entry["status"] = "tainted"
    if item.deposed:
        entry["deposed"] = item.deposed
    entry |= _content(item.value, schema) if item.loaded is None else json.loads(json.dumps(item.loaded))
    if item.dependencies:
        entry["dependencies"] = list(item.dependencies)
    if item.create_before_destroy:
        entry["create_before_destroy"] = True
    if item.instance_dependencies is not None:
        entry["instance_dependencies"] = list(item.instance_dependencies)
    return entry


def _content(value: ObjectValue, schema: Schema) -> Json:
    types = {name: type_of(item) for name, item in value.entries.items()}
    declared = {name: kind for name, kind in schema.types.items() if not schema.open}
    attributes = {name: to_json(value.entries[name], declared.get(name, types[name])) for name in sorted(types)}
    content = {"schema_version": schema.version, "attributes": attributes, "sensitive_attributes": marks_to_json(value)}
    if isinstance(rest := value.missing, Unlisted):
        content["schema_version"] = rest.version or schema.version
        content[_OWN] = {
            "address": rest.address,
            "token": rest.token,
            "arguments": None if rest.arguments is None else list(rest.arguments),
            "types": {name: type_to_json(types[name]) for name in sorted(types)},
        }
    return content


def _output(value: Value) -> Json:
    kind = type_of(value)
    entry = {"value": to_json(value, kind), "type": type_to_json(kind)}
    return entry | {"sensitive": True} if has_sensitive(value) else entry


def read_snapshot(path: str | os.PathLike[str]) -> Snapshot:
    """Reads a state file, or the terraform.tfstate in a folder."""
    if not isinstance(path, str | os.PathLike):
        raise error("Failed to load state", f"This needs the path of a state file, not a {type(path).__name__}.")
    file = Path(os.path.expanduser(path))
    file = file / "terraform.tfstate" if os.path.isdir(file) else file
    name = str(file)[:200]
    if not os.path.isfile(file):
        raise _failed(name, "does not exist. With a remote backend, `terraform state pull` prints the state")
    try:
        if file.stat().st_size > limits.STATE_BYTES:
            raise _failed(name, f"has more than {limits.STATE_BYTES:,} bytes, the most that tfnb reads")
        content = file.read_bytes()
    except OSError as problem:
        raise _failed(name, f"could not be read: {problem.strerror}") from None
    return snapshot_from_json(_parse(content, name), name)


def _parse(content: bytes, name: str) -> object:
    if content.startswith(b"PK\x03\x04"):
        raise _failed(name, "is a saved plan, or another zip file, not a state")
    if not content.strip():
        raise _failed(name, "is empty")
    try:
        return json.loads(content, parse_float=Decimal)
    except json.JSONDecodeError as problem:
        raise _failed(name, f"is not valid JSON at line {problem.lineno}: {problem.msg}") from None
    except (ValueError, RecursionError):
        raise _failed(name, "is not JSON that tfnb can read") from None


def _failed(name: str, cause: str) -> Error:
    return error("Failed to load state", f"{name} {cause}.")


def snapshot_from_json(data: object, name: str = "The state") -> Snapshot:
    if not isinstance(data, dict):
        raise _failed(name, "is not a state: it does not hold a JSON object")
    if "format_version" in data:
        what = "a plan" if "planned_values" in data else "a state"
        raise _failed(name, f"is {what} as `terraform show -json` prints it. Use the output of `terraform state pull`")
    if "encrypted_data" in data:
        raise _failed(name, "is encrypted. `tofu state pull` prints it in the clear")
    if "backend" in data and "resources" not in data:
        raise _failed(name, "only says where the backend is. `terraform state pull` prints the state itself")
    if "version" not in data:
        raise _failed(name, 'is not a state: it has no "version"')
    if data["version"] != _FORMAT:
        raise _failed(name, f"has format version {data['version']!r}. tfnb reads version 4, from Terraform 0.12 on")
    try:
        return _snapshot(data)
    except Error as problem:
        first = problem.diagnostics[0]
        raise _failed(name, f"is corrupt: {(first.detail or first.summary).rstrip('.')}") from None
    except RecursionError:
        raise _failed(name, "is nested too deeply") from None


def _field(holder: object, key: str, kind: type[T], default: T | None = None) -> T:
    if not isinstance(holder, dict):
        raise error(f'there is no object where one with "{key}" belongs')
    item = default if holder.get(key) is None else holder[key]
    if not isinstance(item, kind):
        raise error(f'"{key}" is missing' if item is None else f'"{key}" is not of type {kind.__name__}')
    return item


def _strings(holder: Json, key: str) -> tuple[str, ...] | None:
    items = _field(holder, key, list, [])
    if not all(isinstance(item, str) for item in items):
        raise error(f'"{key}" is not a list of strings')
    return None if holder.get(key) is None else tuple(items)


def _snapshot(data: Json) -> Snapshot:
    objects: dict[str, StoredObject] = {}
    empty_blocks: dict[Address, str] = {}
    catalog = Catalog()
    for resource in _field(data, "resources", list, []):
        block, provider = _block(resource), _provider(_field(resource, "provider", str))
        instances, schema = _field(resource, "instances", list, []), _schema(block, catalog)
        if not instances:
            empty_blocks[block] = provider
        for instance in instances:
            try:
                item = _stored(block, provider, instance, schema)
            except Error as problem:
                first = problem.diagnostics[0]
                raise error(f"in {block}, {first.detail or first.summary}") from None
            if objects.setdefault(object_name(str(item.address), item.deposed), item) is not item:
                raise error(f"{item.address} is there twice")
    outputs = {name: _read_output(entry) for name, entry in _field(data, "outputs", dict, {}).items()}
    clock = _field(data, _OWN, dict, {}).get("clock", EPOCH)
    if not isinstance(clock, int | float | Decimal) or not 0 <= clock < 2e11:
        raise error('"clock" is not a time')
    serial, lineage = _field(data, "serial", int, 0), _field(data, "lineage", str, Snapshot.lineage)
    return Snapshot(objects, outputs, empty_blocks, serial, lineage, float(clock))


def _block(resource: Json) -> Address:
    mode, module = _field(resource, "mode", str), _field(resource, "module", str, "")
    if mode not in ("managed", "data"):
        raise error(f'"{mode}" is not a resource mode')
    path = parse_address(module).module if module else ()
    return Address(path, mode, _field(resource, "type", str), _field(resource, "name", str))


def _provider(written: str) -> str:
    """Terraform 0.12 wrote `provider.aws.west`, which means one of HashiCorp's."""
    old = _OLD_PROVIDER.fullmatch(written)
    if not old:
        return written
    source = "terraform.io/builtin" if old[2] == "terraform" else "registry.terraform.io/hashicorp"
    return f'{old[1]}provider["{source}/{old[2]}"]{old[3] or ""}'


def _stored(block: Address, provider: str, instance: Json, schema: Schema) -> StoredObject:
    deposed = _field(instance, "deposed", str, "") or None
    key: Key = instance.get("index_key")
    if type(key) not in (int, str, type(None)):
        raise error('"index_key" is not a whole number or a string')
    address = block._replace(key=key)
    loaded = {name: item for name, item in instance.items() if name not in _HELD and name != "instance_dependencies"}
    return StoredObject(
        address,
        _value(instance, schema, address),
        provider,
        _strings(instance, "dependencies") or (),
        _field(instance, "status", str, "") == "tainted",
        _field(instance, "create_before_destroy", bool, False),
        deposed,
        _strings(instance, "instance_dependencies"),
        json.loads(json.dumps(loaded, default=exact_number)),
    )


def _value(instance: Json, schema: Schema, address: Address) -> ObjectValue:
    if "attributes_flat" in instance and "attributes" not in instance:
        raise error("the attributes are still in Terraform 0.11's flat form. `terraform refresh` upgrades them")
    own = _field(instance, _OWN, dict, {})
    types = {name: type_from_json(item) for name, item in _field(own, "types", dict, {}).items()}
    entries = {}
    for name, item in _field(instance, "attributes", dict).items():
        is_dynamic = schema.types.get(name) is DYNAMIC and not schema.open
        entries[name] = from_json(item, types.get(name, DYNAMIC if is_dynamic or _is_wrapped(item) else None))
    value = with_marks(ObjectValue(entries), _field(instance, "sensitive_attributes", list, []))
    if not schema.open:
        return ObjectValue(retyped(value, schema, str(address)))
    version = _field(instance, "schema_version", int, 0)
    if own:
        token = _field(own, "token", str, "")
        rest = Unlisted(_field(own, "address", str), token, _strings(own, "arguments"), version=version)
    else:
        rest = Unlisted(str(address), fingerprint(value.entries.get("id", "")), version=version)
    return ObjectValue(value.entries, rest)


def _is_wrapped(item: object) -> bool:
    """Without the schema, an attribute of no fixed type shows itself by carrying its type."""
    return isinstance(item, dict) and item.keys() == {"type", "value"} and isinstance(item["type"], list)


def _read_output(entry: Json) -> Value:
    sensitive = _field(entry, "sensitive", bool, False)
    return mark(from_json(entry.get("value"), type_from_json(entry.get("type"))), sensitive)
