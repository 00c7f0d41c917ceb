// A shop with a server from the official TypeScript SDK, with sessions. `CHANGE` names one change to make to it.

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const change = process.env.CHANGE ?? "";
const sessions = new Map<string, StreamableHTTPServerTransport>();
const annotations = { readOnlyHint: true };

function searchSchemas(): { inputSchema: z.ZodRawShape; outputSchema: z.ZodRawShape } {
  const [query, name, price] = [z.string(), z.string(), z.number()];
  if (change === "harmful") {
    return { inputSchema: { query, country: z.string() }, outputSchema: { name } };
  }
  if (change === "harmless") {
    return {
      inputSchema: { query: query.optional(), limit: z.number().optional() },
      outputSchema: { name, price, height: z.number().optional() },
    };
  }
  return { inputSchema: { query }, outputSchema: { name, price } };
}

async function newSession(): Promise<StreamableHTTPServerTransport> {
  const server = new McpServer({ name: "shop", version: "1" });
  const fig = { content: [{ type: "text" as const, text: "fig" }], structuredContent: { name: "fig", price: 45 } };
  server.registerTool("search", { description: "Finds a plant.", annotations, ...searchSchemas() }, () => fig);
  if (change !== "harmful") {
    server.registerTool("offers", { description: "Lists what is on offer.", annotations }, () => fig);
  }
  const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => void sessions.set(id, transport),
  });
  await server.connect(transport);
  return transport;
}

createServer(async (request, response) => {
  if (request.url === "/mcp") {
    const transport = sessions.get(String(request.headers["mcp-session-id"])) ?? (await newSession());
    await transport.handleRequest(request, response);
  } else if (request.url === "/") {
    const text = "We sell figs and ferns, and deliver them within a week. ".repeat(8);
    response.setHeader("content-type", "text/html").end(`<title>Shop</title><main><h1>Shop</h1><p>${text}</p></main>`);
  } else {
    response.writeHead(404).end();
  }
}).listen(Number(process.argv[2]), "127.0.0.1");
