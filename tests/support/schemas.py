"""Makes the least input that holds a chosen value at each place in an operation of the OpenAPI document."""


def operations(document):
    for path, methods in document["paths"].items():
        for method, declared in methods.items():
            yield method.upper(), path, declared


def inputs(document, declared, values_for):
    """Each is `path`, `query` or `body`, and what to send there. `values_for` gets each place's schema."""
    for parameter in declared.get("parameters", ()):
        if parameter["in"] in ("path", "query"):
            for value in _values(document, parameter["schema"], values_for):
                yield parameter["in"], {parameter["name"]: value}
    if body := declared.get("requestBody", {}).get("content", {}).get("application/json"):
        yield from (("body", value) for value in _values(document, body["schema"], values_for))


def _values(document, schema, values_for, within=()):
    def of(inner, *entered):
        return _values(document, inner, values_for, (*within, *entered))

    if name := schema.get("$ref", "").rpartition("/")[2]:
        yield from () if name in within else of(document["components"]["schemas"][name], name)
        return
    for choice in schema.get("anyOf", schema.get("oneOf", ())):
        yield from of(choice)
    fields = schema.get("properties", {})
    tag = {name: field["const"] for name, field in fields.items() if "const" in field}
    for name, field in fields.items():
        yield from (tag | {name: value} for value in of(field))
    if isinstance(entries := schema.get("additionalProperties"), dict):
        yield from ({"A": value} for value in of(entries))
    if "items" in schema:
        yield from ([value] for value in of(schema["items"]))
    if not schema.keys() & {"anyOf", "oneOf", "properties", "enum", "const"}:
        yield from values_for(schema)
