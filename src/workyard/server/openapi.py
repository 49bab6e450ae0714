"""Prints the OpenAPI document, from which the web app's types are generated."""

import json

from workyard.server.api import describe_api

if __name__ == "__main__":
    print(json.dumps(describe_api().openapi(), indent=1))
