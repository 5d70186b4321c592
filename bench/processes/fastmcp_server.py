"""FastMCP's server for a spec, with default settings. Usage: fastmcp_server.py <spec>"""

import json
import os
import sys

import httpx2
from fastmcp import FastMCP

with open(sys.argv[1], encoding="utf-8") as file:
    spec = json.load(file)

client = httpx2.AsyncClient(base_url=os.environ["API_BASE_URL"])
FastMCP.from_openapi(spec, client=client).run(show_banner=False)
