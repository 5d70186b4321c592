"""Drives a server with the Python SDK's client, and prints what it saw as JSON.

Usage: python_client.py MODE URL TOKEN, or python_client.py MODE COMMAND ARGUMENT
"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client


async def drive(server, mode):
    questions = []

    async def confirm(_context, params):
        questions.append(params.message)
        fields = params.requested_schema["required"]
        return types.ElicitResult(action="accept", content={name: True for name in fields})

    async with Client(server, mode=mode, elicitation_callback=confirm) as client:
        return {
            "version": client.protocol_version,
            "tools": [tool.name for tool in (await client.list_tools()).tools],
            "claim": (await client.call_tool("get_claim", {"id": "理赔-1"})).structured_content,
            "missing": (await client.call_tool("get_claim", {"id": "missing"})).content[0].text,
            "resource": (await client.read_resource("claim://7")).contents[0].text,
            "prompt": (await client.get_prompt("review_claim", {"id": "8"})).messages[0].content.text,
            "withdrawn": (await client.call_tool("withdraw_claim", {"id": "9"})).structured_content,
            "questions": questions,
        }


async def main(mode, target, argument):
    if not target.startswith("http://"):
        env = {"API_BASE_URL": os.environ["API_BASE_URL"]}
        return await drive(StdioServerParameters(command=target, args=[argument], env=env), mode)
    headers = {"Authorization": f"Bearer {argument}"}
    async with httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http:
        return await drive(streamable_http_client(target, http_client=http), mode)


print(json.dumps(asyncio.run(main(*sys.argv[1:]))))
