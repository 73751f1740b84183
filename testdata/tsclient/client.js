// Usage: node client.js SITE_URL (MCP_URL | SITESONDE_BINARY)
// Lists the tools, crawls, opens a cause and reads the linked reports. Prints what it saw as JSON.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [site, server] = process.argv.slice(2);
const headers = { Authorization: `Bearer ${process.env.SITESONDE_TOKEN}` };
const client = new Client({ name: "tsclient", version: "1" });
client.onerror = (error) => {
  if (!closing) throw error;
};
let closing = false;
await client.connect(
  server.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(server), { requestInit: { headers } })
    : new StdioClientTransport({ command: server, args: ["serve"], env: process.env }),
);

// Once it has listed the tools, the SDK checks every result against its output schema.
const { tools } = await client.listTools();
const call = (name, args, options) => client.callTool({ name, arguments: args }, undefined, options);

const refused = await call("crawl", { url: site, maxpages: 1 });
const crawl = await call("crawl", { url: site }, { onprogress: () => fetch(`${site}/release`) });
const { crawl_id, causes } = crawl.structuredContent;
const cause = await call("findings", { crawl_id, cause_id: causes[0].id });
const reports = {};
for (const link of crawl.content.filter((part) => part.type === "resource_link")) {
  reports[link.name] = (await client.readResource({ uri: link.uri })).contents[0].text;
}
const others = [
  await call("status", {}),
  await call("query", { crawl_id, sql: "SELECT url, depth, canonical FROM pages" }),
  await call("control", { crawl_id, action: "delete" }),
];

console.log(
  JSON.stringify({
    tools: tools.map((tool) => tool.name),
    errors: [refused, crawl, cause, ...others].filter((result) => result.isError).map((result) => result.content[0].text),
    summary: crawl.structuredContent.summary,
    finding: cause.structuredContent.findings[0].url,
    reports,
  }),
);
closing = true;
await client.close();
