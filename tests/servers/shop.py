"""A FastAPI shop with a server from the official MCP package. `CHANGE` names one change to make to it."""

import importlib
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from mcp.types import ToolAnnotations
from pydantic import BaseModel

CHANGE = os.environ.get("CHANGE", "")
READ_ONLY = ToolAnnotations.model_validate({"readOnlyHint": True})


def new_server() -> Any:
    """The class has another name and module since 2.0."""
    if version("mcp").startswith("1."):
        return importlib.import_module("mcp.server.fastmcp").FastMCP("shop")
    return importlib.import_module("mcp.server.mcpserver").MCPServer("shop")


tools = new_server()
mcp_app = tools.streamable_http_app()


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    async with tools.session_manager.run():
        yield


app = FastAPI(lifespan=lifespan)


class Named(BaseModel):
    name: str


class Plant(Named):
    price: float


class MeasuredPlant(Plant):
    height: int | None = None


@app.get("/", include_in_schema=False)
def home() -> HTMLResponse:
    text = "We sell figs and ferns, and deliver them within a week. " * 8
    return HTMLResponse(f"<title>Shop</title><main><h1>Shop</h1><p>{text}</p></main>")


def search(query: str) -> Plant:
    """Finds a plant."""
    return Plant(name=query, price=45)


def wider_search(query: str = "fig", limit: int | None = None) -> MeasuredPlant:
    """Looks a plant up."""
    return MeasuredPlant(name=query, price=45, height=limit)


def narrower_search(query: str, country: str) -> Named:
    """Finds a plant."""
    return Named(name=query + country)


def offers() -> list[Plant]:
    """Lists what is on offer."""
    return [search("fig")]


changed: dict[str, Callable[..., Named]] = {"harmless": wider_search, "harmful": narrower_search}
chosen = changed.get(CHANGE, search)
app.get("/search", name="search")(chosen)
tools.tool(name="search", annotations=READ_ONLY)(chosen)
if CHANGE != "harmful":
    app.get("/offers")(offers)
    tools.tool(annotations=READ_ONLY)(offers)
app.mount("/", mcp_app)
